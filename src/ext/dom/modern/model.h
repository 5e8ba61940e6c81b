// The trees of the namespace Dom, which follows the DOM Standard.
//
// In them a declaration of a namespace is an attribute like any other, and every node's namespace is a shared one.
#pragma once

#include "base/ascii.h"
#include "ext/dom/objects.h"

namespace zou::dom::modern {

inline constexpr std::string_view html_namespace = "http://www.w3.org/1999/xhtml";
inline constexpr std::string_view svg_namespace = "http://www.w3.org/2000/svg";
inline constexpr std::string_view mathml_namespace = "http://www.w3.org/1998/Math/MathML";
inline constexpr std::string_view white_space = " \t\n\f\r";

inline bool is_html(const xmlNode* node, std::string_view name) {
    return is_element(node) && view(node->name) == name && view(uri_of(node)) == html_namespace;
}
inline bool is_in_html_document(const xmlNode* node) {
    return node->doc && node->doc->type == XML_HTML_DOCUMENT_NODE && is_modern(node);
}
/// Whether it is an HTML element of an HTML document, whose names are asked for in any case.
inline bool ignores_case(const xmlNode* node) {
    return is_element(node) && is_in_html_document(node) && view(uri_of(node)) == html_namespace;
}
/// A name for the node or an attribute of it, in lower case if the node ignores case.
inline std::string folded_name(const xmlNode* node, std::string_view name) {
    return ignores_case(node) ? to_lower(name) : std::string(name);
}
/// The prefix that an attribute declares, which is empty for the default namespace. Nothing if it declares none.
std::optional<std::string_view> declared_prefix(const xmlNode* attribute);
/// Null if the element has none with that qualified name.
xmlNode* attribute_named(const xmlNode* element, std::string_view name);
/// Of an attribute without a namespace. Empty if there is none.
Rc<String> attribute_value(const xmlNode* element, const char* name);
/// The parts between white space, each once.
std::vector<std::string> tokens_of(std::string_view text);
bool has_classes(const xmlNode* element, std::string_view names);

/// A qualified name that has been checked against its namespace.
struct Name {
    Name(xmlDoc* document, String* uri, std::string_view qualified);

    xmlNs* space = nullptr;
    std::string local;
};

/// The URI that a prefix has at a node, or null. An empty prefix is none.
Rc<String> locate_namespace(const xmlNode* node, std::string_view prefix);
/// What the attributes of an element and its ancestors declare, by prefix, outermost first.
std::vector<std::pair<std::string, Rc<String>>> namespaces_in_scope(const xmlNode* element);

/// A new document, or one that libxml2 has made and no object refers to, as a document of this kind.
NodeRef make_document(std::string_view version, std::string_view encoding);
void convert_document(xmlNode* document);
NodeRef make_html_document(std::string_view encoding);
/// Turns libxml2's declarations in a tree into attributes.
void convert_declarations(xmlNode* root);
/// The original may belong to either kind of document. Throws if such a node cannot be copied.
NodeRef copy_tree(xmlNode* node, xmlDoc* document, bool is_deep);

/// While it lasts, a document of this kind has its declarations as libxml2 needs them for validation and C14N.
class LegacyView {
public:
    explicit LegacyView(xmlDoc* document);
    LegacyView(const LegacyView&) = delete;
    ~LegacyView();

private:
    struct Hidden {
        NodeRef element, attribute, next;
    };

    std::vector<NodeRef> elements_;
    std::vector<Hidden> hidden_;
};

/// Remembers an object that belongs to a node, such as its `classList`, for as long as that object lives.
class Companion {
public:
    Companion() = default;
    Companion(const Companion&) = delete;
    ~Companion();

    /// Null if there is none.
    static Object* find(Object* owner, const Class* klass);
    void attach(Object* owner, Object* self);

private:
    std::pair<const Object*, const Class*> key_;
};

} // namespace zou::dom::modern
