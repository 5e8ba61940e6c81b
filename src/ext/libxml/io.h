// libxml2 reads and writes through PHP's streams, and asks the program for external entities.
#pragma once

#include "ext/libxml/library.h"

#include <libxml/xmlIO.h>

namespace zou {
class Stream;
}

namespace zou::xml {

/// Installs the hooks, once for the process.
void use_streams();

/// These take a `Resource*`. `close_stream_callback` releases a count of it.
int read_stream_callback(void* resource, char* buffer, int size);
int write_stream_callback(void* resource, const char* buffer, int size);
int close_stream_callback(void* resource);

/// That of an HTTP response, in lower case. Empty for other streams.
std::string content_type(Stream& stream);
/// That of `libxml_set_streams_context`, or null.
Resource* streams_context();
/// Null after a warning.
Rc<Resource> open_for_writing(std::string_view uri);
/// The number of bytes, or nothing if the file cannot be written.
std::optional<int64_t> write_file(std::string_view uri, std::string_view content);

/// A local path made absolute, and any other URI as it is.
std::string locate(std::string_view source);

/// Takes a `std::string*`. Trees are written to memory first, so that no PHP code runs while libxml2 walks them.
int append_callback(void* string, const char* buffer, int size);
/// What `write` puts in a buffer that converts to `encoding`, if that is not null.
std::string collect_output(FunctionRef<void(xmlOutputBuffer*)> write, const xmlChar* encoding = nullptr);
/// The document as XML, with libxml2's `XML_SAVE_*` options. Nothing after a warning.
std::optional<std::string> document_to_xml(xmlDoc* document, int options);
/// In UTF-8.
std::string node_to_xml(xmlNode* node, int options);

/// LIBXML_NO_XXE, which this version of libxml2 leaves to its caller.
constexpr int no_external_entities = 1 << 23;

/// While it lasts, and if the parser's options ask for that, every external entity and DTD is empty.
class EntityPolicy {
public:
    explicit EntityPolicy(int64_t options);
    EntityPolicy(const EntityPolicy&) = delete;
    ~EntityPolicy();

private:
    bool refuses_;
};

} // namespace zou::xml
