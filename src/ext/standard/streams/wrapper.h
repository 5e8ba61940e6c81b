// Stream wrappers: what the scheme of a URL stands for.
#pragma once

#include "base/ascii.h"
#include "ext/standard/streams/stream.h"
#include "runtime/executor.h"

namespace zou {

struct OpenRequest {
    std::string url;
    std::string_view mode;
    Resource* context = nullptr;
    bool uses_include_path = false;
    bool is_local_only = false;
    bool is_quiet = false; ///< For a wrapper that reports the failure as its own.
    bool is_for_inclusion = false;
    bool wants_only_headers = false;
    int depth = 0; ///< How many URLs this one stands in.

    /// The request for a URL that stands in this one.
    OpenRequest inner(std::string_view inner_url) const;
};

/// The values of STREAM_META_*.
enum class Metadata { Touch = 1, OwnerName, Owner, GroupName, Group, Access };

constexpr bool is_scheme_character(char c) { return is_alnum(c) || c == '+' || c == '-' || c == '.'; }

/// An operation that fails raises its own warning, but for the two that open, which set `error` instead.
class StreamWrapper {
public:
    explicit constexpr StreamWrapper(const char* name) : name(name) {}

    virtual std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) = 0;
    virtual std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error);
    /// Raises nothing.
    virtual bool status(const std::string&, struct stat&, bool /*of_link*/, bool /*is_quiet*/) { return false; }
    virtual bool unlink(const std::string& url, Resource* context);
    virtual bool rename(const std::string& from, const std::string& to, Resource* context);
    virtual bool make_directory(const std::string&, int64_t /*mode*/, bool /*is_recursive*/, Resource*) {
        return false;
    }
    virtual bool remove_directory(const std::string&, Resource*) { return false; }

    virtual bool change_metadata(const std::string& url, Metadata what, Value value);

    const char* name;
    bool is_remote = false;

protected:
    ~StreamWrapper() = default;
};

StreamWrapper& plain_files();
StreamWrapper& php_wrapper();
StreamWrapper& data_wrapper();
StreamWrapper& glob_wrapper();
StreamWrapper& http_wrapper();

using WrapperTable = std::vector<std::pair<std::string, StreamWrapper*>>;
/// By scheme: those that every request starts with, and this request's.
WrapperTable builtin_wrappers();
WrapperTable& active_wrappers();

/// For plain files it takes "file://" off `url`. If the settings forbid the wrapper, the result is one that fails.
StreamWrapper& wrapper_for(std::string& url, bool is_quiet = false);
/// Null after PHP's warning.
Rc<Resource> open_stream(OpenRequest request);
/// A stream that owns an open descriptor. A temporary one deletes the file at its `uri` when it closes.
std::unique_ptr<Stream> stream_over_descriptor(int descriptor, std::string_view mode, bool is_temporary = false);

bool change_file_owner(const char* path, Metadata what, Value owner, bool of_link);

std::string_view temporary_directory();

/// Raises "f(subject): message", and gives false.
bool warn_about(std::string_view subject, std::string_view message);
/// Gives `succeeded`; if that is false, raises "f(): " and the text of `errno`.
bool warn_unless(bool succeeded);

/// Options for wrappers.
class StreamContext : public ResourceData {
public:
    std::string_view type_name() const override { return "stream-context"; }

    ArrayRc options; ///< By wrapper, then by name.
    Owned notification;
    Callable notifier; ///< What that meant where it was given, which may be a private method.
};

[[noreturn]] void throw_invalid_resource(std::string_view type_name);

/// Throws unless the resource is open and of that kind.
template <class Data> Data& resource_as(Resource* resource) {
    auto* data = dynamic_cast<Data*>(resource->data);
    if (!data) throw_invalid_resource(Data().type_name());
    return *data;
}

/// The given context, or the default one for null. Throws for any other resource.
Resource* context_argument(Resource* context);
Resource* default_stream_context();
/// Null if there is no context, or it lacks that option.
Owned context_option(Resource* context, const char* wrapper, const char* name);
void set_context_option(StreamContext& context, String* wrapper, String* name, Value value);

/// Null after a warning.
std::shared_ptr<StreamFilter> make_filter(std::string_view name, Value parameters);

} // namespace zou
