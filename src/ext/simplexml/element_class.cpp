// SimpleXMLElement, and the functions that make one.
#include "ext/dom/modern/markup.h"
#include "ext/dom/names.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"
#include "ext/simplexml/conversions.h"
#include "ext/simplexml/members.h"

namespace zou::simplexml {

namespace {

using Kind = Selection::Kind;
using dom::QualifiedName;

xmlXPathContext* xpath_context(Selection& self) {
    if (!self.xpath) self.xpath = make_xpath_context(self.base()->doc);
    self.xpath->doc = self.base()->doc;
    return self.xpath.get();
}

Owned xpath(Selection& self, std::string_view expression) {
    const NodeRef node = self.kind == Kind::Attributes ? nullptr : self.first();
    if (!node) return {};
    const XPathResult result = evaluate_xpath(xpath_context(self), expression, node, true);
    if (!result) return false;
    ArrayRc found;
    for (xmlNode* match : nodes_of(*result)) {
        if (match->type == XML_NAMESPACE_DECL) continue;
        if (is_attribute(match)) {
            found.append(self.derive(match->parent, Kind::Attributes, string_of(match->name),
                                     {string_of(uri_of(match)), false}));
        } else {
            found.append(self.derive(is_text(match) && match->parent ? match->parent : match, Kind::Node, nullptr, {}));
        }
    }
    return found;
}

bool register_xpath_namespace(Selection& self, std::string_view prefix, std::string_view uri) {
    return xmlXPathRegisterNs(xpath_context(self), bytes(prefix), bytes(uri)) == 0;
}

/// The root element stands for its whole document.
std::optional<std::string> xml_of(xmlNode* node) {
    const bool is_root = node->parent && node->parent->type == XML_DOCUMENT_NODE;
    if (dom::is_modern(node)) return std::string(dom::modern::to_xml(is_root ? node->parent : node, 0)->view());
    return is_root ? document_to_xml(node->doc, 0) : node_to_xml(node, 0);
}

Owned as_xml(Selection& self, Path file) {
    xmlNode* node = self.first();
    const std::optional<std::string> text = node ? xml_of(node) : std::nullopt;
    if (!text) return false;
    return file.empty() ? Owned(String::make(*text)) : Owned(write_file(file, *text).has_value());
}

void add_namespace(ArrayRc& namespaces, const xmlNs* space) {
    if (!space) return;
    const Rc<String> prefix = string_of(space->prefix);
    if (!namespaces->contains(prefix)) namespaces.set(prefix, string_of(space->href));
}

ArrayRc get_namespaces(Selection& self, bool is_recursive) {
    ArrayRc namespaces;
    xmlNode* root = self.first();
    for (xmlNode* node = root; node; node = is_recursive ? next_within(root, node) : nullptr) {
        add_namespace(namespaces, namespace_of(node));
        for (const xmlNode* attribute : attributes_of(node)) add_namespace(namespaces, attribute->ns);
    }
    return namespaces;
}

Owned get_doc_namespaces(Selection& self, bool is_recursive, bool from_root) {
    xmlNode* root = from_root ? xmlDocGetRootElement(self.base()->doc) : self.base();
    if (!root) return false;
    ArrayRc namespaces;
    for (xmlNode* node = root; node; node = is_recursive ? next_within(root, node) : nullptr) {
        for (const xmlNs* declaration : declarations_of(node)) add_namespace(namespaces, declaration);
    }
    return namespaces;
}

template <Kind kind> Rc<Object> list_of_first(Selection& self, String* space, bool is_prefix) {
    xmlNode* node = self.kind == Kind::Attributes ? nullptr : self.first();
    return node ? self.derive(node, kind, nullptr, {space, is_prefix}) : nullptr;
}

Rc<Object> add_child(Selection& self, std::string_view name, String* value, String* uri) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    if (self.kind == Kind::Attributes) return function_warning("Cannot add element to attributes"), nullptr;
    xmlNode* parent = self.first();
    if (!is_element(parent))
        return function_warning("Cannot add child. Parent is not a permanent member of the XML tree"), nullptr;
    const QualifiedName parts(name);
    const NodeRef child = xmlNewDocNode(parent->doc, parent->ns, parts.local_name.get(), nullptr);
    link(parent, child);
    if (uri) {
        child->ns = uri->size() ? xmlSearchNsByHref(parent->doc, parent, bytes(uri)) : nullptr;
        xmlNs* declared = child->ns ? child->ns : xmlNewNs(child, bytes(uri), parts.prefix.get());
        if (uri->size()) child->ns = declared;
    }
    if (value && value->size()) set_text_with_references(child, value->view());
    return self.derive(child, Kind::Node, nullptr, {parts.prefix.string(), true});
}

void add_attribute(Selection& self, std::string_view name, std::string_view value, String* uri) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    xmlNode* element = self.first();
    if (element && !is_element(element)) element = element->parent;
    if (!is_element(element)) return function_warning("Unable to locate parent Element");
    const QualifiedName parts(name);
    if (!parts.prefix && bytes_unless_empty(uri)) return function_warning("Attribute requires prefix for namespace");
    if (find_attribute(element, parts.local_name.get(), bytes(uri)))
        return function_warning("Attribute already exists");
    xmlNs* space = uri ? xmlSearchNsByHref(element->doc, element, bytes(uri)) : nullptr;
    if (uri && !space) space = xmlNewNs(element, bytes(uri), parts.prefix.get());
    xmlNewNsProp(element, space, parts.local_name.get(), bytes(value));
}

Rc<String> get_name(Selection& self) {
    return self.first() && !is_document(self.first()) ? string_of(self.first()->name) : Rc(String::empty());
}
ArrayRc debug_info(Selection& self) { return to_properties(self, true); }
ArrayRc properties_view(Object* object) { return to_properties(selection_of(object), false); }

int64_t count(Selection& self) {
    int64_t count = 0;
    for (const xmlNode* member = self.first_member(); member; member = self.member_after(member)) ++count;
    return count;
}

void move_to(Selection& self, xmlNode* member) {
    const NodeRef kept = member;
    self.cursor = nullptr;
    if (member) self.cursor = self.derive(member);
}

Object* current(Selection& self) {
    if (!self.cursor) throw_error("Iterator not initialized or already consumed");
    return self.cursor;
}

void rewind(Selection& self) { move_to(self, self.first_member()); }
bool valid(Selection& self) { return self.cursor != nullptr; }
Rc<String> key(Selection& self) { return string_of(selection_of(current(self)).base()->name); }
void next(Selection& self) {
    move_to(self, self.cursor ? self.member_after(selection_of(self.cursor).base()) : nullptr);
}
Object* get_children(Selection& self) { return self.kind == Kind::Attributes ? nullptr : self.cursor.get(); }
bool has_children(Selection& self) {
    return get_children(self) && element_from(selection_of(self.cursor).base()->children);
}

bool fits_int(int64_t options) { return options >= INT_MIN && options <= INT_MAX; }

/// False after warnings.
bool load_into(Selection& self, const NodeRef& document, const NamespaceFilter& filter) {
    if (!document) return false;
    self.node = element_from(document->children);
    self.filter = filter;
    return true;
}

void construct(Selection& self, std::string_view data, int64_t options, bool is_uri, String* space, bool is_prefix) {
    if (!fits_int(options)) throw_argument_as("Exception", 2, "is invalid");
    if (!load_into(self, parse_document({data, is_uri}, {.options = static_cast<int>(options)}), {space, is_prefix}))
        throw_new("Exception", "String could not be parsed as XML");
}

Class* class_argument(String* name) {
    Class* base = builtin_class<"SimpleXMLElement">();
    Class* klass = name ? find_or_autoload_class(name->view()) : base;
    if (!klass || !klass->is_a(base))
        throw_argument_as("TypeError", 2, "must be a class name derived from SimpleXMLElement or null, {} given",
                          name->view());
    return klass;
}

template <class Data> Rc<Object> load(Data data, String* class_name, int64_t options, String* space, bool is_prefix) {
    Class* klass = class_argument(class_name);
    if (!fits_int(options)) throw_argument_error(3, "is too large");
    const NodeRef document = parse_document({data, std::is_same_v<Data, Path>}, {.options = static_cast<int>(options)});
    if (!document) return nullptr;
    Rc<Object> object = instantiate(klass);
    load_into(selection_of(object), document, {space, is_prefix});
    return object;
}

Rc<Object> simplexml_import_dom(Object* source, String* class_name) {
    Class* klass = class_argument(class_name);
    xmlNode* node =
        source->klass->is_a(builtin_class<"SimpleXMLElement">()) ? selection_of(source).first() : dom::node_in(source);
    if (!node) throw_argument_as("TypeError", 1, "must be a valid XML node");
    if (!node->doc) return function_warning("Imported Node must have associated Document"), nullptr;
    const NodeRef element = is_document(node) ? element_from(node->children) : node;
    if (!is_element(element)) return function_warning("Invalid Nodetype to import"), nullptr;
    Rc<Object> object = instantiate(klass);
    selection_of(object).node = element;
    return object;
}

consteval ObjectHandlers make_handlers() {
    ObjectHandlers handlers = handlers_for<Selection>({.properties_view = properties_view, .number = &number_handlers});
    handlers.construct_state = [](Object* object) {
        new (&selection_of(object)) Selection;
        object->set_flag(Object::is_false);
    };
    return handlers;
}
constexpr Overloads overloads(make_handlers(), {}, member_overloads<Syntax::Property>,
                              member_overloads<Syntax::Element>, is_true);

constexpr BuiltinFunction methods[] = {
    method<xpath>("xpath(string $expression): tentative array|false|null"),
    method<register_xpath_namespace>("registerXPathNamespace(string $prefix, string $namespace): tentative bool"),
    method<as_xml>("asXML(?string $filename = null): tentative string|bool"),
    alias("saveXML", "asXML"),
    method<get_namespaces>("getNamespaces(bool $recursive = false): tentative array"),
    method<get_doc_namespaces>(
        "getDocNamespaces(bool $recursive = false, bool $fromRoot = true): tentative array|false"),
    method<list_of_first<Kind::Children>>(
        "children(?string $namespaceOrPrefix = null, bool $isPrefix = false): tentative ?SimpleXMLElement"),
    method<list_of_first<Kind::Attributes>>(
        "attributes(?string $namespaceOrPrefix = null, bool $isPrefix = false): tentative ?SimpleXMLElement"),
    method<construct>("__construct(string $data, int $options = 0, bool $dataIsURL = false, string $namespaceOrPrefix "
                      "= \"\", bool $isPrefix = false)"),
    method<add_child>("addChild(string $qualifiedName, ?string $value = null, ?string $namespace = null): tentative "
                      "?SimpleXMLElement"),
    method<add_attribute>(
        "addAttribute(string $qualifiedName, string $value, ?string $namespace = null): tentative void"),
    method<get_name>("getName(): tentative string"),
    method<text_of>("__toString(): string"),
    method<debug_info>("__debugInfo(): ?array"),
    method<count>("count(): tentative int"),
    method<rewind>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<current>("current(): tentative SimpleXMLElement"),
    method<key>("key(): tentative string"),
    method<next>("next(): tentative void"),
    method<has_children>("hasChildren(): tentative bool"),
    method<get_children>("getChildren(): tentative ?SimpleXMLElement"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<Selection>("class SimpleXMLElement implements Stringable, Countable, RecursiveIterator", overloads)
        .with(methods)
        .with(modifier::not_serializable),
    BuiltinClass("class SimpleXMLIterator extends SimpleXMLElement"),
};
constexpr BuiltinFunction functions[] = {
    function<load<Path>>(
        "simplexml_load_file(string $filename, ?string $class_name = SimpleXMLElement::class, int $options = 0, string "
        "$namespace_or_prefix = \"\", bool $is_prefix = false): SimpleXMLElement|false"),
    function<load<std::string_view>>(
        "simplexml_load_string(string $data, ?string $class_name = SimpleXMLElement::class, int $options = 0, string "
        "$namespace_or_prefix = \"\", bool $is_prefix = false): SimpleXMLElement|false"),
    function<simplexml_import_dom>(
        "simplexml_import_dom(object $node, ?string $class_name = SimpleXMLElement::class): ?SimpleXMLElement"),
};
ZOU_BUILTINS("SimpleXML", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::simplexml
