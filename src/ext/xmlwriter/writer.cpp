// XMLWriter. Most of its methods are functions too, which take the object first.
#include "base/scope_exit.h"
#include "ext/libxml/io.h"
#include "ext/native_state.h"
#include "ext/standard/streams/stream.h"

#include <libxml/xmlwriter.h>

#include <filesystem>

namespace zou::xml {

namespace {

struct Output {
    std::string text; ///< What has been flushed, if it writes to memory.
    Handle<xmlTextWriter, xmlFreeTextWriter> writer;
    bool is_in_memory = false;
    bool is_busy = false;
};

/// A stream's wrapper may open the object anew in the middle of a call, which keeps the output until it is done.
struct Writer {
    std::shared_ptr<Output> output;
};

/// Calls a function of libxml2 on the writer, and gives its status.
template <class... A> int run(Object* self, auto function, A... arguments) {
    const std::shared_ptr<Output> output = self->native<Writer>().output;
    if (!output || output->is_busy) throw_error("Invalid or uninitialized XMLWriter object");
    return guarded([&] {
        output->is_busy = true;
        const ScopeExit done([&] { output->is_busy = false; });
        return function(output->writer.get(), arguments...);
    });
}

/// Passes the arguments on as they are.
template <auto function, class... A> bool forward(Object* self, A... arguments) {
    return run(self, function, bytes(arguments)...) != -1;
}

/// Arguments are numbered as those of the function, in the message of the method too.
void check_name(std::string_view name, uint32_t number, const char* kind) {
    if (xmlValidateName(bytes(name), 0) != 0)
        throw_argument_error(number, "must be a valid {}, \"{}\" given", kind, name.data());
}

template <auto function, StringLiteral kind, class... A> bool named(Object* self, std::string_view name, A... rest) {
    check_name(name, 2, kind.bytes);
    return forward<function>(self, name, rest...);
}

template <auto function, StringLiteral kind, class... A>
bool prefixed(Object* self, String* prefix, std::string_view name, String* uri, A... rest) {
    check_name(name, 3, kind.bytes);
    return forward<function>(self, prefix, name, uri, rest...);
}

bool set_indent(Object* self, bool indents) { return run(self, xmlTextWriterSetIndent, indents) == 0; }

bool write_element(Object* self, std::string_view name, String* content) {
    check_name(name, 2, "element name");
    if (content) return forward<xmlTextWriterWriteElement>(self, name, content);
    return forward<xmlTextWriterStartElement>(self, name) && forward<xmlTextWriterEndElement>(self);
}

bool write_element_ns(Object* self, String* prefix, std::string_view name, String* uri, String* content) {
    check_name(name, 3, "element name");
    if (content) return forward<xmlTextWriterWriteElementNS>(self, prefix, name, uri, content);
    return forward<xmlTextWriterStartElementNS>(self, prefix, name, uri) && forward<xmlTextWriterEndElement>(self);
}

bool start_document(Object* self, String* version, String* encoding, String* standalone) {
    return run(self, xmlTextWriterStartDocument, chars(bytes(version)), chars(bytes(encoding)),
               chars(bytes(standalone))) != -1;
}

bool start_entity(Object* self, std::string_view name, bool is_parameter) {
    check_name(name, 2, "attribute name");
    return run(self, xmlTextWriterStartDTDEntity, is_parameter, bytes(name)) != -1;
}

bool write_entity(Object* self, std::string_view name, std::string_view content, bool is_parameter, String* public_id,
                  String* system_id, String* notation) {
    check_name(name, 2, "element name");
    return run(self, xmlTextWriterWriteDTDEntity, is_parameter, bytes(name), bytes(public_id), bytes(system_id),
               bytes(notation), bytes(content)) != -1;
}

Owned flush(Object* self, bool empties) {
    const std::shared_ptr<Output> output = self->native<Writer>().output;
    const int count = run(self, xmlTextWriterFlush);
    if (!output->is_in_memory) return count;
    Rc<String> text = String::make(output->text.c_str());
    if (empties) output->text.clear();
    return text;
}

Owned output_memory(Object* self, bool empties) {
    const Output* output = self->native<Writer>().output.get();
    return output && !output->is_in_memory ? Owned(String::empty()) : flush(self, empties);
}

/// To memory, unless there is a stream.
Rc<Object> opened(Rc<Object> self, Rc<Resource> stream = nullptr) {
    start_library();
    const auto output = std::make_shared<Output>();
    output->is_in_memory = !stream;
    output->writer.reset(xmlNewTextWriter(
        stream ? xmlOutputBufferCreateIO(write_stream_callback, close_stream_callback, stream.leak(), nullptr)
               : xmlOutputBufferCreateIO(append_callback, nullptr, &output->text, nullptr)));
    self->native<Writer>().output = output;
    return self;
}

bool is_in_existing_directory(Path uri) {
    if (uri.empty()) throw_argument_error(1, "must not be empty");
    const std::filesystem::path path = locate(uri);
    std::error_code error;
    return !path.is_absolute() || std::filesystem::exists(path.parent_path(), error);
}

/// Null after a warning.
Rc<Resource> open_file(Path uri) {
    return is_in_existing_directory(uri) ? open_for_writing(uri)
                                         : (function_warning("Unable to resolve file path"), nullptr);
}

Rc<Object> construct(Class* klass) { return klass->magic.constructor ? construct_object(klass) : instantiate(klass); }

Rc<Object> xmlwriter_open_memory() { return opened(instantiate(builtin_class<"XMLWriter">())); }
bool open_memory(Object* self) { return opened(self) != nullptr; }
Rc<Object> to_memory(Class* klass) { return opened(construct(klass)); }

Rc<Object> xmlwriter_open_uri(Path uri) {
    const Rc<Resource> file = open_file(uri);
    return file ? opened(instantiate(builtin_class<"XMLWriter">()), file) : nullptr;
}

bool open_uri(Object* self, Path uri) {
    const Rc<Resource> file = open_file(uri);
    return file && opened(self, file);
}

Rc<Object> to_uri(Class* klass, Path uri) {
    if (!is_in_existing_directory(uri)) throw_argument_error(1, "must resolve to a valid file path");
    const Rc<Resource> file = open_for_writing(uri);
    if (!file) throw_error("Could not construct libxml writer");
    return opened(construct(klass), file);
}

Rc<Object> to_stream(Class* klass, Resource* stream) {
    stream_argument(stream);
    return opened(construct(klass), stream);
}

using Chars = std::string_view;

// The name of the function and of the method, their parameters, and the C++ function.
// clang-format off
#define WRITING(OPERATION, SIMPLE) \
    OPERATION(set_indent, setIndent, "bool $enable", set_indent) \
    OPERATION(set_indent_string, setIndentString, "string $indentation", forward<xmlTextWriterSetIndentString, Chars>) \
    SIMPLE(start_comment, startComment, xmlTextWriterStartComment) \
    SIMPLE(end_comment, endComment, xmlTextWriterEndComment) \
    OPERATION(start_attribute, startAttribute, "string $name", named<xmlTextWriterStartAttribute, "attribute name">) \
    SIMPLE(end_attribute, endAttribute, xmlTextWriterEndAttribute) \
    OPERATION(write_attribute, writeAttribute, "string $name, string $value", \
              named<xmlTextWriterWriteAttribute, "attribute name", Chars>) \
    OPERATION(start_attribute_ns, startAttributeNs, "?string $prefix, string $name, ?string $namespace", \
              prefixed<xmlTextWriterStartAttributeNS, "attribute name">) \
    OPERATION(write_attribute_ns, writeAttributeNs, \
              "?string $prefix, string $name, ?string $namespace, string $value", \
              prefixed<xmlTextWriterWriteAttributeNS, "attribute name", Chars>) \
    OPERATION(start_element, startElement, "string $name", named<xmlTextWriterStartElement, "element name">) \
    SIMPLE(end_element, endElement, xmlTextWriterEndElement) \
    SIMPLE(full_end_element, fullEndElement, xmlTextWriterFullEndElement) \
    OPERATION(start_element_ns, startElementNs, "?string $prefix, string $name, ?string $namespace", \
              prefixed<xmlTextWriterStartElementNS, "element name">) \
    OPERATION(write_element, writeElement, "string $name, ?string $content = null", write_element) \
    OPERATION(write_element_ns, writeElementNs, \
              "?string $prefix, string $name, ?string $namespace, ?string $content = null", write_element_ns) \
    OPERATION(start_pi, startPi, "string $target", named<xmlTextWriterStartPI, "PI target">) \
    SIMPLE(end_pi, endPi, xmlTextWriterEndPI) \
    OPERATION(write_pi, writePi, "string $target, string $content", named<xmlTextWriterWritePI, "PI target", Chars>) \
    SIMPLE(start_cdata, startCdata, xmlTextWriterStartCDATA) \
    SIMPLE(end_cdata, endCdata, xmlTextWriterEndCDATA) \
    OPERATION(write_cdata, writeCdata, "string $content", forward<xmlTextWriterWriteCDATA, Chars>) \
    OPERATION(text, text, "string $content", forward<xmlTextWriterWriteString, Chars>) \
    OPERATION(write_raw, writeRaw, "string $content", forward<xmlTextWriterWriteRaw, Chars>) \
    OPERATION(start_document, startDocument, \
              "?string $version = \"1.0\", ?string $encoding = null, ?string $standalone = null", start_document) \
    SIMPLE(end_document, endDocument, xmlTextWriterEndDocument) \
    OPERATION(write_comment, writeComment, "string $content", forward<xmlTextWriterWriteComment, Chars>) \
    OPERATION(start_dtd, startDtd, "string $qualifiedName, ?string $publicId = null, ?string $systemId = null", \
              forward<xmlTextWriterStartDTD, Chars, String*, String*>) \
    SIMPLE(end_dtd, endDtd, xmlTextWriterEndDTD) \
    OPERATION(write_dtd, writeDtd, \
              "string $name, ?string $publicId = null, ?string $systemId = null, ?string $content = null", \
              forward<xmlTextWriterWriteDTD, Chars, String*, String*, String*>) \
    OPERATION(start_dtd_element, startDtdElement, "string $qualifiedName", \
              named<xmlTextWriterStartDTDElement, "element name">) \
    SIMPLE(end_dtd_element, endDtdElement, xmlTextWriterEndDTDElement) \
    OPERATION(write_dtd_element, writeDtdElement, "string $name, string $content", \
              named<xmlTextWriterWriteDTDElement, "element name", Chars>) \
    OPERATION(start_dtd_attlist, startDtdAttlist, "string $name", named<xmlTextWriterStartDTDAttlist, "element name">) \
    SIMPLE(end_dtd_attlist, endDtdAttlist, xmlTextWriterEndDTDAttlist) \
    OPERATION(write_dtd_attlist, writeDtdAttlist, "string $name, string $content", \
              named<xmlTextWriterWriteDTDAttlist, "element name", Chars>) \
    OPERATION(start_dtd_entity, startDtdEntity, "string $name, bool $isParam", start_entity) \
    SIMPLE(end_dtd_entity, endDtdEntity, xmlTextWriterEndDTDEntity) \
    OPERATION(write_dtd_entity, writeDtdEntity, \
              "string $name, string $content, bool $isParam = false, ?string $publicId = null, " \
              "?string $systemId = null, ?string $notationData = null", write_entity)

#define FUNCTION(name, _, parameters, ...) \
    function<__VA_ARGS__>("xmlwriter_" #name "(XMLWriter $writer, " parameters "): bool"),
#define SIMPLE_FUNCTION(name, _, target) function<forward<target>>("xmlwriter_" #name "(XMLWriter $writer): bool"),
#define METHOD(_, name, parameters, ...) method<__VA_ARGS__>(#name "(" parameters "): tentative bool"),
#define SIMPLE_METHOD(_, name, target) method<forward<target>>(#name "(): tentative bool"),

constexpr BuiltinFunction functions[] = {
    function<xmlwriter_open_uri>("xmlwriter_open_uri(string $uri): XMLWriter|false"),
    function<xmlwriter_open_memory>("xmlwriter_open_memory(): XMLWriter|false"),
    WRITING(FUNCTION, SIMPLE_FUNCTION)
    function<output_memory>("xmlwriter_output_memory(XMLWriter $writer, bool $flush = true): string"),
    function<flush>("xmlwriter_flush(XMLWriter $writer, bool $empty = true): string|int"),
};
constexpr BuiltinFunction methods[] = {
    method<open_uri>("openUri(string $uri): tentative bool"),
    method<to_uri>("static toUri(string $uri): static"),
    method<open_memory>("openMemory(): tentative bool"),
    method<to_memory>("static toMemory(): static"),
    method<to_stream>("static toStream($stream): static"),
    WRITING(METHOD, SIMPLE_METHOD)
    method<output_memory>("outputMemory(bool $flush = true): tentative string"),
    method<flush>("flush(bool $empty = true): tentative string|int"),
};
// clang-format on

/// What is buffered is written while streams are still open.
constexpr ObjectHandlers handlers =
    handlers_for<Writer>({.finalize = [](Object* self) { self->native<Writer>().output.reset(); }});
constexpr BuiltinClass classes[] = {class_with_state<Writer>("class XMLWriter", handlers).with(methods)};
ZOU_BUILTINS("xmlwriter", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::xml
