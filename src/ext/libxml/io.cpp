#include "ext/libxml/io.h"

#include "ext/core/callable_values.h"
#include "ext/libxml/nodes.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"

#include <libxml/parserInternals.h>
#include <libxml/uri.h>
#include <libxml/xmlsave.h>

#include <filesystem>

namespace zou::xml {

namespace {

struct Sources {
    Rc<Resource> context;
    Callable entity_loader;
    bool are_disabled = false;
    uint32_t refusals_of_entities = 0;
};
constexpr RequestLocal<Sources> sources;

constinit xmlExternalEntityLoader default_entity_loader = nullptr;

/// Nothing unless the text is a valid URI, and empty if that has no scheme.
std::optional<std::string> scheme_of(const char* text) {
    const Handle<xmlURI, xmlFreeURI> uri(xmlParseURI(text));
    return uri ? std::optional<std::string>(uri->scheme ? uri->scheme : "") : std::nullopt;
}

std::string unescaped(const char* uri) {
    return std::string(Text(reinterpret_cast<xmlChar*>(xmlURIUnescapeString(uri, 0, nullptr))).view());
}

bool is_free_of_nul(std::string_view uri) {
    if (uri.find("%00") == uri.npos) return true;
    function_warning("URI must not contain percent-encoded NUL bytes");
    return false;
}

Rc<Resource> open_for_reading(const char* uri) {
    if (!*uri || !is_free_of_nul(uri)) return nullptr;
    const std::optional<std::string> scheme = scheme_of(uri);
    const std::string url = scheme == "" || scheme == "file" ? unescaped(uri) : uri;
    // libxml2 tries files that need not exist, and reports those that must.
    std::string path = url;
    StreamWrapper& wrapper = wrapper_for(path, true);
    struct stat status{};
    const bool has_status = &wrapper == &plain_files() || wrapper.name == std::string_view("user-space");
    if (has_status && !wrapper.status(path, status, false, true)) return nullptr;
    return open_stream({.url = url, .mode = "rb", .context = sources->context});
}

xmlCharEncoding declared_encoding(Stream& stream) {
    const std::string type = content_type(stream);
    size_t start = type.find("charset=");
    if (start == type.npos) return XML_CHAR_ENCODING_NONE;
    start += type[start + 8] == '"' ? 9 : 8;
    const std::string name = type.substr(start, type.find_first_of("\"; \t", start) - start);
    return std::max(xmlParseCharEncoding(name.c_str()), XML_CHAR_ENCODING_NONE);
}

xmlParserInputBuffer* input_from(Rc<Resource> stream, xmlCharEncoding encoding) {
    return xmlParserInputBufferCreateIO(read_stream_callback, close_stream_callback, stream.leak(), encoding);
}

xmlParserInputBuffer* open_input(const char* uri, xmlCharEncoding encoding) {
    xmlParserInputBuffer* input = nullptr;
    run_callback([&] {
        Rc<Resource> stream = uri && !sources->are_disabled ? open_for_reading(uri) : nullptr;
        if (!stream) return;
        if (encoding == XML_CHAR_ENCODING_NONE) encoding = declared_encoding(stream_of(stream));
        input = input_from(std::move(stream), encoding);
    });
    return input;
}

ArrayRc describe_parser(const xmlParserCtxt* parser) {
    ArrayRc description;
    description.set("directory"_s, string_or_null(reinterpret_cast<xmlChar*>(parser->directory)));
    description.set("intSubName"_s, string_or_null(parser->intSubName));
    description.set("extSubURI"_s, string_or_null(parser->extSubURI));
    description.set("extSubSystem"_s, string_or_null(parser->extSubSystem));
    return description;
}

xmlParserInput* ask_for_entity(const char* url, const char* id, xmlParserCtxt* parser) {
    const Callable loader = sources->entity_loader;
    const auto argument = [](const char* text) { return string_or_null(reinterpret_cast<const xmlChar*>(text)); };
    raise_queued_warnings();
    const Owned answer = call(loader, argument(id), argument(url), Owned(describe_parser(parser)));
    if (answer.is_resource()) {
        if (!dynamic_cast<Stream*>(answer.as_resource()->data)) {
            throw_type_error("The user entity loader callback \"{}\" has returned a resource, but it is not a stream",
                             loader.function->qualified_name());
        }
        return xmlNewIOInputStream(parser, input_from(answer.as_resource(), XML_CHAR_ENCODING_NONE),
                                   XML_CHAR_ENCODING_NONE);
    }
    if (!answer.is_null()) return xmlNewInputFromFile(parser, to_string(answer)->data());
    if (id) {
        on_parser_error(parser, "Failed to load external entity \"%s\"\n", id);
    } else {
        on_error(nullptr, "Failed to load external entity because the resolver function returned null\n");
    }
    return nullptr;
}

xmlParserInput* load_entity(const char* url, const char* id, xmlParserCtxt* parser) {
    if (sources->refusals_of_entities) return xmlNewStringInputStream(parser, bytes(""));
    if (!sources->entity_loader || !parser) return default_entity_loader(url, id, parser);
    xmlParserInput* input = nullptr;
    run_callback([&] { input = ask_for_entity(url, id, parser); });
    return input;
}

void libxml_set_streams_context(Resource* context) { sources->context = context_argument(context); }
bool libxml_disable_entity_loader(bool disables) { return std::exchange(sources->are_disabled, disables); }

bool libxml_set_external_entity_loader(const Callable& loader) {
    sources->entity_loader = loader;
    return true;
}

Owned libxml_get_external_entity_loader() { return callable_to_value(sources->entity_loader); }

constexpr BuiltinFunction functions[] = {
    function<libxml_set_streams_context>("libxml_set_streams_context($context): void"),
    function<libxml_disable_entity_loader>("libxml_disable_entity_loader(bool $disable = true): bool")
        .deprecated("8.0", "as external entity loading is disabled by default"),
    function<libxml_set_external_entity_loader>(
        "libxml_set_external_entity_loader(?callable $resolver_function): true"),
    function<libxml_get_external_entity_loader>("libxml_get_external_entity_loader(): ?callable"),
};
ZOU_BUILTINS("libxml", .functions = functions);

} // namespace

void use_streams() {
    xmlParserInputBufferCreateFilenameDefault(open_input);
    default_entity_loader = xmlGetExternalEntityLoader();
    xmlSetExternalEntityLoader(load_entity);
}

int read_stream_callback(void* context, char* buffer, int size) {
    auto* resource = static_cast<Resource*>(context);
    int count = -1;
    run_callback([&] {
        StringBuilder read;
        if (resource->data && stream_of(resource).read(read, size))
            count = static_cast<int>(read.view().copy(buffer, size));
    });
    return count;
}

int write_stream_callback(void* context, const char* buffer, int size) {
    auto* resource = static_cast<Resource*>(context);
    Stream::Size count;
    const auto write = [&] { count = stream_of(resource).write({buffer, static_cast<size_t>(size)}); };
    // A writer that is freed while an exception unwinds still writes what it holds.
    Object* const unwinding = std::exchange(request.exception, nullptr);
    if (resource->data) run_callback(write);
    if (Object* thrown = std::exchange(request.exception, unwinding)) set_pending_exception(Rc<Object>::adopt(thrown));
    return count ? static_cast<int>(*count) : -1;
}

int close_stream_callback(void* resource) {
    release(static_cast<Resource*>(resource));
    return 0;
}

Rc<Resource> open_for_writing(std::string_view uri) {
    if (!is_free_of_nul(uri)) return nullptr;
    const bool is_escaped = !scheme_of(uri.data()).value_or("").empty();
    return open_stream(
        {.url = is_escaped ? unescaped(uri.data()) : std::string(uri), .mode = "wb", .context = sources->context});
}

std::string content_type(Stream& stream) {
    ArrayRc description;
    if (stream.wrapper_name == std::string_view("http")) stream.describe(description);
    const Value headers = description->get("wrapper_data"_s);
    std::string type;
    for (const auto [key, value] : *(headers.is_array() ? headers.as_array() : Array::empty())) {
        const std::string header = to_lower(to_string(value)->view());
        if (header.starts_with("http/")) type.clear();
        if (header.starts_with("content-type:")) type = header.substr(header.find(':') + 1);
    }
    return type;
}

Resource* streams_context() { return sources->context; }

std::optional<int64_t> write_file(std::string_view uri, std::string_view content) {
    const Rc<Resource> file = open_for_writing(uri);
    return file ? stream_of(file).write(content) : std::nullopt;
}

std::string locate(std::string_view source) {
    for (const std::string_view prefix : {"file:///", "file://localhost/"}) {
        if (equals_ignoring_case(source.substr(0, prefix.size()), prefix)) source.remove_prefix(prefix.size() - 1);
    }
    const Text escaped(xmlURIEscapeStr(bytes(source), bytes(":")));
    if (!scheme_of(chars(escaped.get())).value_or("").empty()) return std::string(source);
    std::error_code error;
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(source, error), error);
    return error ? std::string(source) : path.string();
}

int append_callback(void* string, const char* buffer, int size) {
    static_cast<std::string*>(string)->append(buffer, size);
    return size;
}

std::string collect_output(FunctionRef<void(xmlOutputBuffer*)> write, const xmlChar* encoding) {
    return guarded([&] {
        std::string text;
        xmlCharEncodingHandler* converter = encoding ? xmlFindCharEncodingHandler(chars(encoding)) : nullptr;
        write(Handle<xmlOutputBuffer, xmlOutputBufferClose>(
                  xmlOutputBufferCreateIO(append_callback, nullptr, &text, converter))
                  .get());
        return text;
    });
}

std::optional<std::string> document_to_xml(xmlDoc* document, int options) {
    return guarded([&]() -> std::optional<std::string> {
        std::string text;
        xmlSaveCtxt* saver =
            xmlSaveToIO(append_callback, nullptr, &text, chars(document->encoding), options | XML_SAVE_AS_XML);
        if (!saver) return {};
        const bool has_failed = xmlSaveDoc(saver, document) < 0;
        return xmlSaveClose(saver) < 0 || has_failed ? std::nullopt : std::optional(std::move(text));
    });
}

std::string node_to_xml(xmlNode* node, int options) {
    return collect_output([&](xmlOutputBuffer* buffer) {
        // Without an encoding, libxml2 writes character references in attributes, though not in text.
        xmlDoc* document = node->doc;
        const bool lacks_encoding = document && !document->encoding && !is_document(node);
        if (lacks_encoding) document->encoding = bytes("UTF-8");
        xmlSaveNoEmptyTags = (options & XML_SAVE_NO_EMPTY) != 0;
        xmlNodeDumpOutput(buffer, document, node, 0, options & XML_SAVE_FORMAT, nullptr);
        xmlSaveNoEmptyTags = 0;
        if (lacks_encoding) document->encoding = nullptr;
    });
}

EntityPolicy::EntityPolicy(int64_t options) : refuses_(options & no_external_entities) {
    sources->refusals_of_entities += refuses_;
}
EntityPolicy::~EntityPolicy() { sources->refusals_of_entities -= refuses_; }

} // namespace zou::xml
