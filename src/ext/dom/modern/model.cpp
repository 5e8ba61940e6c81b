#include "ext/dom/modern/model.h"

#include "ext/dom/names.h"

#include <algorithm>

namespace zou::dom::modern {

namespace {

constinit std::map<std::pair<const Object*, const Class*>, Object*>* companions = nullptr;

xmlNs* shared_like(const xmlNode* node, const xmlNs* space) {
    return space ? shared_namespace(*document_of(node), space->prefix, space->href) : nullptr;
}

void add_declaration(xmlNode* element, const xmlNs& declaration, xmlNode* next) {
    xmlNode* attribute =
        as_node(xmlNewDocProp(element->doc, declaration.prefix ? declaration.prefix : bytes("xmlns"), nullptr));
    attribute->ns =
        shared_namespace(*document_of(element), declaration.prefix ? bytes("xmlns") : nullptr, bytes(xmlns_namespace));
    set_text(attribute, view(declaration.href));
    link(element, attribute, next);
}

/// With its attributes, but without its children.
xmlNode* copy_one(xmlNode* node, xmlDoc* document) {
    if (!is_element(node)) {
        xmlNode* copy = xmlDocCopyNode(node, document, is_attribute(node));
        if (!copy) throw_fault(Fault::NotSupported);
        if (is_attribute(node)) copy->ns = shared_like(copy, node->ns);
        return copy;
    }
    xmlNode* copy = xmlNewDocNode(document, nullptr, node->name, nullptr);
    copy->ns = shared_like(copy, node->ns);
    copy->line = node->line;
    for (const xmlNs* declaration : declarations_of(node)) add_declaration(copy, *declaration, nullptr);
    for (xmlNode* attribute : attributes_of(node)) {
        xmlNode* twin = copy_one(attribute, document);
        link(copy, twin);
        as_attribute(twin)->atype = as_attribute(attribute)->atype;
    }
    return copy;
}

void copy_children(const xmlNode* original, xmlNode* copy) {
    check_stack();
    for (xmlNode* child : children_of(original)) {
        const NodeRef twin =
            child->type == XML_DTD_NODE ? copy_document_type(child, copy->doc) : NodeRef(copy_one(child, copy->doc));
        link(copy, twin);
        if (is_element(child)) copy_children(child, twin);
    }
}

/// Gives the element, or an attribute of it, a declaration in the place of its shared namespace.
void use_declaration(xmlNode* element, xmlNode* node) {
    if (!node->ns || (!node->ns->prefix && (node != element || is_in_html_document(node)))) return;
    xmlNs* space = xmlSearchNs(element->doc, element, node->ns->prefix);
    if (!space || !xmlStrEqual(space->href, node->ns->href))
        space = xmlNewNs(element, node->ns->href, node->ns->prefix);
    if (space) node->ns = space;
}

} // namespace

std::optional<std::string_view> declared_prefix(const xmlNode* attribute) {
    if (view(uri_of(attribute)) != xmlns_namespace) return {};
    return prefix_of(attribute) ? view(attribute->name) : "";
}

xmlNode* attribute_named(const xmlNode* element, std::string_view name) {
    const std::string wanted = folded_name(element, name);
    for (xmlNode* attribute : attributes_of(element)) {
        if (has_qualified_name(attribute, wanted)) return attribute;
    }
    return nullptr;
}

Rc<String> attribute_value(const xmlNode* element, const char* name) {
    const xmlNode* attribute = find_attribute(element, bytes(name));
    return attribute ? text_content(attribute) : Rc(String::empty());
}

std::vector<std::string> tokens_of(std::string_view text) {
    std::vector<std::string> tokens;
    for (size_t start = text.find_first_not_of(white_space); start != text.npos;) {
        const size_t end = text.find_first_of(white_space, start);
        const std::string_view token = text.substr(start, end - start);
        if (std::ranges::find(tokens, token) == tokens.end()) tokens.emplace_back(token);
        start = text.find_first_not_of(white_space, end);
    }
    return tokens;
}

bool has_classes(const xmlNode* element, std::string_view names) {
    const auto classes = [element](std::string_view text) {
        return settings_of(element).has_quirks ? tokens_of(to_lower(text)) : tokens_of(text);
    };
    const std::vector<std::string> wanted = classes(names), own = classes(attribute_value(element, "class")->view());
    return !wanted.empty() &&
           std::ranges::all_of(wanted, [&](const auto& name) { return std::ranges::find(own, name) != own.end(); });
}

Name::Name(xmlDoc* document, String* uri, std::string_view qualified) {
    if (xmlValidateQName(bytes(qualified), 0) != 0) throw_fault(Fault::InvalidCharacter);
    const QualifiedName parts(qualified);
    const xmlChar* href = bytes_unless_empty(uri);
    const bool is_declaration = qualified == "xmlns" || parts.prefix.view() == "xmlns";
    if ((parts.prefix && !href) || !may_bind(parts.prefix.view(), view(href)) ||
        is_declaration != (view(href) == xmlns_namespace))
        throw_fault(Fault::Namespace);
    if (href) space = shared_namespace(*document_of(as_node(document)), parts.prefix.get(), href);
    local = parts.local_name.view();
}

Rc<String> locate_namespace(const xmlNode* node, std::string_view prefix) {
    if (is_document(node)) node = element_from(node->children);
    if (node && !is_element(node)) node = node->parent;
    if (is_element(node) && (prefix == "xml" || prefix == "xmlns"))
        return intern(prefix == "xml" ? xml_namespace : xmlns_namespace);
    for (; is_element(node); node = node->parent) {
        if (node->ns && view(node->ns->prefix) == prefix) return string_of(node->ns->href);
        for (const xmlNode* attribute : attributes_of(node)) {
            if (declared_prefix(attribute) == prefix)
                return text_content(attribute)->size() ? text_content(attribute) : nullptr;
        }
    }
    return nullptr;
}

std::vector<std::pair<std::string, Rc<String>>> namespaces_in_scope(const xmlNode* element) {
    std::vector<std::pair<std::string, Rc<String>>> found;
    for (; element; element = element->parent) {
        auto place = found.begin();
        for (const xmlNode* attribute : attributes_of(element)) {
            const std::optional<std::string_view> prefix = declared_prefix(attribute);
            if (prefix && std::ranges::none_of(found, [&](const auto& inner) { return inner.first == *prefix; }))
                place = found.emplace(place, *prefix, text_content(attribute)) + 1;
        }
    }
    return found;
}

NodeRef make_document(std::string_view version, std::string_view encoding) {
    start_library();
    const NodeRef document = xmlNewDoc(bytes(version));
    document->doc->encoding = xmlStrdup(bytes(encoding));
    convert_document(document);
    return document;
}

NodeRef make_html_document(std::string_view encoding) {
    const NodeRef document = make_document("1.0", encoding);
    document->type = XML_HTML_DOCUMENT_NODE;
    document->doc->standalone = 1;
    document->doc->dict = xmlDictCreate();
    return document;
}

void convert_document(xmlNode* document) {
    document_of(document)->settings.is_modern = true;
    if (!document->doc->encoding) document->doc->encoding = xmlStrdup(bytes("UTF-8"));
    convert_declarations(document);
}

void convert_declarations(xmlNode* root) {
    std::vector<Handle<xmlNs, xmlFreeNsList>> lists;
    const xmlNs* latest = nullptr;
    xmlNs* shared = nullptr;
    for (xmlNode* node = root; node; node = next_with_attributes(root, node)) {
        if (const xmlNs* space = namespace_of(node))
            node->ns = space == std::exchange(latest, space) ? shared : shared = shared_like(node, space);
        if (!is_element(node) || !node->nsDef) continue;
        xmlNode* first = as_node(node->properties);
        for (const xmlNs* declaration : declarations_of(node)) add_declaration(node, *declaration, first);
        lists.emplace_back(std::exchange(node->nsDef, nullptr));
    }
}

NodeRef copy_tree(xmlNode* node, xmlDoc* document, bool is_deep) {
    if (node->type == XML_DTD_NODE) return copy_document_type(node, document);
    const NodeRef copy = is_document(node) ? as_node(xmlCopyDoc(node->doc, 0)) : copy_one(node, document);
    if (is_document(node)) document_of(copy)->settings = settings_of(node);
    if (is_deep && owns_children(node) && !is_attribute(node)) copy_children(node, copy);
    return copy;
}

LegacyView::LegacyView(xmlDoc* document) {
    xmlNode* root = as_node(document);
    for (xmlNode* node = is_modern(root) ? root : nullptr; node; node = next_within(root, node)) {
        if (!is_element(node) || node->nsDef) continue;
        for (xmlNode* attribute : attributes_of(node)) {
            const std::optional<std::string_view> prefix = declared_prefix(attribute);
            if (!prefix) continue;
            xmlNewNs(node, bytes(text_content(attribute)), bytes_unless_empty(*prefix));
            hidden_.push_back({node, attribute, attribute->next});
            detach(attribute);
        }
        use_declaration(node, node);
        for (xmlNode* attribute : attributes_of(node)) use_declaration(node, attribute);
        if (node->nsDef) elements_.emplace_back(node);
    }
}

LegacyView::~LegacyView() {
    for (xmlNode* element : elements_) {
        while (element && element->nsDef) remove_declaration(element, element->nsDef, false);
    }
    for (; !hidden_.empty(); hidden_.pop_back()) {
        const auto& [element, attribute, next] = hidden_.back();
        if (element && !attribute->parent && attribute->doc == element->doc)
            link(element, attribute, next && next->parent == element ? next.get() : nullptr);
    }
}

Companion::~Companion() {
    if (key_.first) companions->erase(key_);
}

Object* Companion::find(Object* owner, const Class* klass) {
    if (!companions) companions = new std::remove_pointer_t<decltype(companions)>;
    const auto found = companions->find({owner, klass});
    return found != companions->end() && found->second->refcount ? found->second : nullptr;
}

void Companion::attach(Object* owner, Object* self) { (*companions)[key_ = {owner, self->klass}] = self; }

} // namespace zou::dom::modern
