// XMLReader.
#include "base/scope_exit.h"
#include "ext/dom/objects.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"
#include "ext/standard/streams/stream.h"

#include <libxml/uri.h>
#include <libxml/xmlreader.h>

namespace zou::xml {

namespace {

struct Input {
    Rc<String> text; ///< If it reads from memory.
    RelaxNg schema;
    Handle<xmlTextReader, xmlFreeTextReader> reader;
    int64_t options = 0;
    bool is_busy = false;
};

/// A stream's wrapper may close the object in the middle of a call, which keeps the input until it is done.
struct Reader {
    std::shared_ptr<Input> input;

    /// Null if nothing is open, and for a callback of the reader itself. libxml2 fails gracefully on null.
    xmlTextReader* get() const { return input && !input->is_busy ? input->reader.get() : nullptr; }

    void require(const char* activity) const {
        if (!get()) throw_error("Data must be loaded before {}", activity);
    }

    /// For the functions that may read on.
    template <class Step> auto advance(Step step) const {
        xmlTextReader* reader = get();
        const std::shared_ptr<Input> kept = reader ? input : std::make_shared<Input>();
        return guarded([&] {
            const EntityPolicy policy(kept->options);
            kept->is_busy = true;
            const ScopeExit done([&] { kept->is_busy = false; });
            return step(reader);
        });
    }
};

Reader& reader_of(Object* object) { return object->native<Reader>(); }

template <auto function> Owned get_text(Object* self) { return string_of(function(reader_of(self).get())); }

template <auto function> Owned get_number(Object* self) {
    const int number = reader_of(self).get() ? function(reader_of(self).get()) : 0;
    if (number == -1) throw_error("Failed to read property because no XML data has been read yet");
    return number;
}
template <auto function> Owned get_flag(Object* self) { return get_number<function>(self).as_int() != 0; }

const xmlChar* required(std::string_view text, uint32_t number) {
    if (text.empty()) throw_argument_error(number, "must not be empty");
    return bytes(text);
}

bool close(Reader& self) { return self.input.reset(), true; }

template <auto function> Owned look_up(Reader& self, std::string_view name) {
    return Text(function(self.get(), required(name, 1))).string_or_null();
}
Owned get_attribute_by_index(Reader& self, int64_t index) {
    return Text(xmlTextReaderGetAttributeNo(self.get(), static_cast<int>(index))).string_or_null();
}

Owned get_attribute_ns(Reader& self, std::string_view name, std::string_view uri) {
    required(name, 1);
    return Text(xmlTextReaderGetAttributeNs(self.get(), bytes(name), required(uri, 2))).string_or_null();
}

template <auto function> bool succeeds(Reader& self) { return function(self.get()) == 1; }
bool move_to_attribute(Reader& self, std::string_view name) {
    return xmlTextReaderMoveToAttribute(self.get(), required(name, 1)) == 1;
}
bool move_to_attribute_by_index(Reader& self, int64_t index) {
    return xmlTextReaderMoveToAttributeNo(self.get(), static_cast<int>(index)) == 1;
}

bool move_to_attribute_ns(Reader& self, std::string_view name, std::string_view uri) {
    required(name, 1);
    return xmlTextReaderMoveToAttributeNs(self.get(), bytes(name), required(uri, 2)) == 1;
}

bool get_parser_property(Reader& self, int64_t property) {
    if (!self.get()) throw_error("Cannot access parser properties before loading data");
    const int value = xmlTextReaderGetParserProp(self.get(), static_cast<int>(property));
    if (value == -1) throw_argument_error(1, "must be a valid parser property");
    return value != 0;
}

bool set_parser_property(Reader& self, int64_t property, bool value) {
    if (xmlTextReaderSetParserProp(self.get(), static_cast<int>(property), value) == -1)
        throw_argument_error(1, "must be a valid parser property");
    return true;
}

bool read(Reader& self) {
    self.require("reading");
    return self.advance(xmlTextReaderRead) == 1;
}

bool next(Reader& self, String* name) {
    self.require("reading");
    return self.advance([name](xmlTextReader* reader) {
        int status = xmlTextReaderNext(reader);
        while (name && status == 1 && !xmlStrEqual(xmlTextReaderConstLocalName(reader), bytes(name)))
            status = xmlTextReaderNext(reader);
        return status == 1;
    });
}

template <auto function> Rc<String> read_text(Reader& self) {
    return self
        .advance(
            [](xmlTextReader* reader) { return Text(xmlTextReaderCurrentNode(reader) ? function(reader) : nullptr); })
        .string();
}

Rc<Object> expand(Reader& self, Object* base) {
    const NodeRef owner = dom::node_of(base);
    self.require("expanding");
    bool has_expanded = false;
    const NodeRef copy = self.advance([&](xmlTextReader* reader) {
        xmlNode* node = xmlTextReaderExpand(reader);
        has_expanded = node != nullptr;
        if (node) check_depth(node);
        return NodeRef(node ? xmlDocCopyNode(node, owner ? owner->doc : nullptr, 1) : nullptr);
    });
    if (!copy)
        has_expanded ? function_notice("Cannot expand this node type")
                     : function_warning("An Error Occurred while expanding");
    return dom::object_of(copy);
}

bool set_schema(Reader& self, Value file) {
    const String* path = file.is_string() ? file.as_string() : nullptr;
    if (path) required(path->view(), 1);
    if (path && path->view().find('\0') != std::string_view::npos)
        throw_argument_error(1, "must not contain any null bytes");
    if (!self.get()) throw_error("Schema must be set prior to reading");
    if (self.advance(
            [path](xmlTextReader* reader) { return xmlTextReaderSchemaValidate(reader, chars(bytes(path))); }) == 0)
        return true;
    return function_warning("Schema contains errors"), false;
}

template <bool is_uri> bool set_relax_ng(Reader& self, String* source) {
    if (source) required(source->view(), 1);
    if (!self.get()) throw_error("Schema must be set prior to reading");
    RelaxNg schema = source ? parse_relax_ng({source->view(), is_uri}) : nullptr;
    if ((source && !schema) || xmlTextReaderRelaxNGSetSchema(self.get(), schema.get()) != 0)
        return function_warning("Schema contains errors"), false;
    self.input->schema = std::move(schema);
    return true;
}

const char* encoding_argument(String* name) {
    if (!name) return nullptr;
    if (name->view().find('\0') != std::string_view::npos) throw_argument_error(2, "must not contain any null bytes");
    if (!is_known_encoding(name->data())) throw_argument_error(2, "must be a valid character encoding");
    return name->data();
}

/// Null if `make` gives no reader.
template <class Make> std::shared_ptr<Input> make_input(int64_t options, Make make) {
    auto input = std::make_shared<Input>();
    input->options = options;
    return guarded([&] {
        input->reader.reset(make());
        return input->reader ? input : nullptr;
    });
}

std::shared_ptr<Input> open_uri(Path uri, String* encoding, int64_t options) {
    required(uri, 1);
    const char* name = encoding_argument(encoding);
    return make_input(options, [&] { return xmlReaderForFile(locate(uri).c_str(), name, static_cast<int>(options)); });
}

std::shared_ptr<Input> open_text(String* text, String* encoding, int64_t options) {
    required(text->view(), 1);
    const char* name = encoding_argument(encoding);
    const int length = length_of(text->view());
    const Text base(xmlCanonicPath(bytes(working_directory())));
    const std::shared_ptr<Input> input = make_input(options, [&] {
        return xmlReaderForMemory(text->data(), length, chars(base.get()), name, static_cast<int>(options));
    });
    if (input) input->text = text;
    return input;
}

Rc<Object> make_reader(Class* klass, std::shared_ptr<Input> input, bool runs_constructor) {
    Rc<Object> object = runs_constructor && klass->magic.constructor ? construct_object(klass) : instantiate(klass);
    reader_of(object).input = std::move(input);
    return object;
}

template <auto open, class Source> bool reopen(Reader& self, Source source, String* encoding, int64_t options) {
    self.input.reset();
    self.input = open(source, encoding, options);
    if (!self.input) function_warning("Unable to open source data");
    return self.input != nullptr;
}

template <auto open, class Source> Owned open_or_warn(Source source, String* encoding, int64_t options) {
    Reader opened;
    return reopen<open>(opened, source, encoding, options)
               ? Owned(make_reader(builtin_class<"XMLReader">(), opened.input, false))
               : Owned(false);
}

template <auto open, class Source>
Rc<Object> open_or_throw(Class* klass, Source source, String* encoding, int64_t options) {
    const std::shared_ptr<Input> input = open(source, encoding, options);
    if (!input) throw_error("Unable to open source data");
    return make_reader(klass, input, true);
}

Rc<Object> from_stream(Class* klass, Resource* stream, String* encoding, int64_t options, Path uri) {
    stream_argument(stream);
    const char* name = encoding_argument(encoding);
    const std::shared_ptr<Input> input = make_input(options, [&] {
        return xmlReaderForIO(read_stream_callback, close_stream_callback, Rc(stream).leak(),
                              uri.empty() ? nullptr : uri.c_str(), name, static_cast<int>(options));
    });
    if (!input) throw_error("Could not construct libxml reader");
    return make_reader(klass, input, true);
}

ArrayRc debug_view(Object* self) {
    return properties_with_accessors(self, [self](const Accessor& accessor) { return accessor.get(self); });
}

constexpr Accessor accessors[] = {
    {"virtual int $attributeCount", get_number<xmlTextReaderAttributeCount>},
    {"virtual string $baseURI", get_text<xmlTextReaderConstBaseUri>},
    {"virtual int $depth", get_number<xmlTextReaderDepth>},
    {"virtual bool $hasAttributes", get_flag<xmlTextReaderHasAttributes>},
    {"virtual bool $hasValue", get_flag<xmlTextReaderHasValue>},
    {"virtual bool $isDefault", get_flag<xmlTextReaderIsDefault>},
    {"virtual bool $isEmptyElement", get_flag<xmlTextReaderIsEmptyElement>},
    {"virtual string $localName", get_text<xmlTextReaderConstLocalName>},
    {"virtual string $name", get_text<xmlTextReaderConstName>},
    {"virtual string $namespaceURI", get_text<xmlTextReaderConstNamespaceUri>},
    {"virtual int $nodeType", get_number<xmlTextReaderNodeType>},
    {"virtual string $prefix", get_text<xmlTextReaderConstPrefix>},
    {"virtual string $value", get_text<xmlTextReaderConstValue>},
    {"virtual string $xmlLang", get_text<xmlTextReaderConstXmlLang>},
};
constexpr BuiltinFunction methods[] = {
    method<close>("close(): tentative true"),
    method<look_up<xmlTextReaderGetAttribute>>("getAttribute(string $name): tentative ?string"),
    method<get_attribute_by_index>("getAttributeNo(int $index): tentative ?string"),
    method<get_attribute_ns>("getAttributeNs(string $name, string $namespace): tentative ?string"),
    method<get_parser_property>("getParserProperty(int $property): tentative bool"),
    method<succeeds<xmlTextReaderIsValid>>("isValid(): tentative bool"),
    method<look_up<xmlTextReaderLookupNamespace>>("lookupNamespace(string $prefix): tentative ?string"),
    method<move_to_attribute>("moveToAttribute(string $name): tentative bool"),
    method<move_to_attribute_by_index>("moveToAttributeNo(int $index): tentative bool"),
    method<move_to_attribute_ns>("moveToAttributeNs(string $name, string $namespace): tentative bool"),
    method<succeeds<xmlTextReaderMoveToElement>>("moveToElement(): tentative bool"),
    method<succeeds<xmlTextReaderMoveToFirstAttribute>>("moveToFirstAttribute(): tentative bool"),
    method<succeeds<xmlTextReaderMoveToNextAttribute>>("moveToNextAttribute(): tentative bool"),
    method<read>("read(): tentative bool"),
    method<next>("next(?string $name = null): tentative bool"),
    function<open_or_warn<open_uri, Path>>("static open(string $uri, ?string $encoding = null, int $flags = 0)"),
    method<open_or_throw<open_uri, Path>>(
        "static fromUri(string $uri, ?string $encoding = null, int $flags = 0): static"),
    method<from_stream>(
        "static fromStream($stream, ?string $encoding = null, int $flags = 0, ?string $documentUri = null): static"),
    method<read_text<xmlTextReaderReadInnerXml>>("readInnerXml(): tentative string"),
    method<read_text<xmlTextReaderReadOuterXml>>("readOuterXml(): tentative string"),
    method<read_text<xmlTextReaderReadString>>("readString(): tentative string"),
    method<set_schema>("setSchema(?string $filename): tentative bool"),
    method<set_parser_property>("setParserProperty(int $property, bool $value): tentative bool"),
    method<set_relax_ng<true>>("setRelaxNGSchema(?string $filename): tentative bool"),
    method<set_relax_ng<false>>("setRelaxNGSchemaSource(?string $source): tentative bool"),
    function<open_or_warn<open_text, String*>>("static XML(string $source, ?string $encoding = null, int $flags = 0)"),
    method<open_or_throw<open_text, String*>>(
        "static fromString(string $source, ?string $encoding = null, int $flags = 0): static"),
    method<expand>("expand(?DOMNode $baseNode = null): tentative DOMNode|false"),
};
constexpr BuiltinFunction instance_forms[] = {
    method<reopen<open_uri, Path>>("open(string $uri, ?string $encoding = null, int $flags = 0)"),
    method<reopen<open_text, String*>>("XML(string $source, ?string $encoding = null, int $flags = 0)"),
};
constexpr BuiltinConstant constants[] = {
    constant("NONE", XML_READER_TYPE_NONE),
    constant("ELEMENT", XML_READER_TYPE_ELEMENT),
    constant("ATTRIBUTE", XML_READER_TYPE_ATTRIBUTE),
    constant("TEXT", XML_READER_TYPE_TEXT),
    constant("CDATA", XML_READER_TYPE_CDATA),
    constant("ENTITY_REF", XML_READER_TYPE_ENTITY_REFERENCE),
    constant("ENTITY", XML_READER_TYPE_ENTITY),
    constant("PI", XML_READER_TYPE_PROCESSING_INSTRUCTION),
    constant("COMMENT", XML_READER_TYPE_COMMENT),
    constant("DOC", XML_READER_TYPE_DOCUMENT),
    constant("DOC_TYPE", XML_READER_TYPE_DOCUMENT_TYPE),
    constant("DOC_FRAGMENT", XML_READER_TYPE_DOCUMENT_FRAGMENT),
    constant("NOTATION", XML_READER_TYPE_NOTATION),
    constant("WHITESPACE", XML_READER_TYPE_WHITESPACE),
    constant("SIGNIFICANT_WHITESPACE", XML_READER_TYPE_SIGNIFICANT_WHITESPACE),
    constant("END_ELEMENT", XML_READER_TYPE_END_ELEMENT),
    constant("END_ENTITY", XML_READER_TYPE_END_ENTITY),
    constant("XML_DECLARATION", XML_READER_TYPE_XML_DECLARATION),
    constant("LOADDTD", XML_PARSER_LOADDTD),
    constant("DEFAULTATTRS", XML_PARSER_DEFAULTATTRS),
    constant("VALIDATE", XML_PARSER_VALIDATE),
    constant("SUBST_ENTITIES", XML_PARSER_SUBST_ENTITIES),
};

constexpr Overloads overloads = []() consteval {
    Overloads all(handlers_for<Reader>({.debug_view = debug_view}), accessors);
    all.instance_forms = instance_forms;
    return all;
}();
constexpr BuiltinClass classes[] = {
    class_with_state<Reader>("class XMLReader", overloads)
        .with(property_declarations<accessors>)
        .with(methods)
        .with(constants),
};
ZOU_BUILTINS("xmlreader", .classes = classes);

} // namespace

} // namespace zou::xml
