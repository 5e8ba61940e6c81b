// DOMXPath and Dom\XPath, and the PHP functions that an expression may call.
#include "ext/dom/lists.h"
#include "ext/dom/namespace_node.h"
#include "ext/dom/navigation.h"
#include "ext/libxml/xpath.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

#include <fmt/format.h>

namespace zou::dom {

namespace {

constexpr std::string_view php_namespace = "http://php.net/xpath";

/// It lasts while an expression is evaluated, whatever a callback does to the object.
struct Engine {
    NodeRef document;
    XPathContext context;
    bool may_call_any = false, has_callbacks = false;
    /// By namespace and name. Those for `php:function` have an empty namespace.
    std::map<std::pair<std::string, std::string>, Callable> callbacks;
};

struct XPath {
    std::shared_ptr<Engine> engine;
    bool knows_prefixes = true;

    void visit(ValueVisitor visitor) {
        if (!engine) return;
        for (const auto& [name, callback] : engine->callbacks) visitor(callback.holder);
    }

    Engine& require() const {
        if (!engine) throw_error("Invalid XPath Context");
        return *engine;
    }
};

ArrayRc objects_of(const xmlXPathObject& result) {
    ArrayRc objects = ArrayRc::list(nodes_of(result).size());
    for (xmlNode* node : nodes_of(result)) {
        const auto* declaration = reinterpret_cast<xmlNs*>(node);
        if (node->type == XML_NAMESPACE_DECL && is_modern(as_node(declaration->next))) {
            throw_fault(Fault::NotSupported,
                        "The namespace axis is not well-defined in the living DOM specification. Use "
                        "Dom\\Element::getInScopeNamespaces() or Dom\\Element::getDescendantNamespaces() instead.");
        }
        objects.append(node->type == XML_NAMESPACE_DECL ? make_namespace_node(as_node(declaration->next), *declaration)
                                                        : object_of(node));
    }
    return objects;
}

Owned to_argument(xmlXPathObject& value, bool nodes_as_text) {
    if (value.type == XPATH_BOOLEAN) return value.boolval != 0;
    if (value.type == XPATH_NUMBER) return value.floatval;
    if (value.type == XPATH_NODESET && !nodes_as_text) return objects_of(value);
    return Text(xmlXPathCastToString(&value)).string();
}

xmlXPathObject* to_result(Value value) {
    if (value.is_bool()) return xmlXPathNewBoolean(value.as_bool());
    if (!value.is_object()) return xmlXPathNewString(bytes(to_string(value)));
    xmlNode* node = node_in(value);
    if (!node) throw_type_error("Only objects that are instances of DOM nodes can be converted to an XPath expression");
    KeepingNodes::keep(node);
    return xmlXPathNewNodeSet(node);
}

Callable find_php_function(const Engine& engine, Value name) {
    if (!name.is_string()) throw_type_error("Handler name must be a string");
    if (!engine.has_callbacks) throw_error("No callbacks were registered");
    const std::string text(name.as_string()->view());
    if (!engine.may_call_any) {
        const auto found = engine.callbacks.find({"", text});
        if (found == engine.callbacks.end()) throw_error("No callback handler \"{}\" registered", text);
        return found->second;
    }
    std::string error;
    const Callable callback = resolve_callback(name, &error);
    if (!callback) throw_error("Invalid callback {}, {}", text, error);
    return callback;
}

Owned call_from_expression(xmlXPathParserContext* parser, int count) {
    const Engine& engine = *static_cast<Engine*>(parser->context->userData);
    const std::string uri(view(parser->context->functionURI)), name(view(parser->context->function));
    const bool is_named_first = uri == php_namespace;
    if (is_named_first && count == 0) throw_error("Function name must be passed as the first argument");
    std::vector<Owned> arguments(count);
    for (int i = count; i-- > 0;) {
        const XPathResult value(valuePop(parser));
        arguments[i] = to_argument(*value, is_named_first && name == "functionString" && i > 0);
    }
    const Callable callback =
        is_named_first ? find_php_function(engine, arguments[0]) : engine.callbacks.at({uri, name});
    const std::vector<Value> values(arguments.begin() + is_named_first, arguments.end());
    return call(callback, std::span<const Value>(values));
}

void on_function(xmlXPathParserContext* parser, int count) {
    if (!run_callback([&] { valuePush(parser, to_result(call_from_expression(parser, count))); }))
        parser->error = XPATH_EXPR_ERROR;
}

void construct(XPath& self, Object* document, bool knows_prefixes) {
    const auto engine = std::make_shared<Engine>(node_of(document), make_xpath_context(node_of(document)->doc));
    engine->context->userData = engine.get();
    for (const char* name : {"function", "functionString"})
        xmlXPathRegisterFuncNS(engine->context.get(), bytes(name), bytes(php_namespace), on_function);
    self = {engine, knows_prefixes};
}

template <bool wants_nodes>
Owned evaluate(XPath& self, std::string_view expression, Object* object, bool knows_prefixes) {
    self.require();
    const std::shared_ptr<Engine> engine = self.engine;
    const NodeRef node = object ? node_of(object) : first_element_child(engine->document);
    if (node && node->doc != engine->document->doc) throw_error("Node from wrong document");
    if (passed_argument_count() < 3) knows_prefixes = self.knows_prefixes;
    const KeepingNodes keeping;
    const XPathResult result = evaluate_xpath(engine->context.get(), expression, node, knows_prefixes);
    const bool is_modern = dom::is_modern(engine->document);
    if (!result && is_modern) throw_error("Could not evaluate XPath expression");
    if (!result) return false;
    if (wants_nodes || result->type == XPATH_NODESET) return make_fixed_list(objects_of(*result), is_modern);
    return to_argument(*result, false);
}

bool register_namespace(XPath& self, std::string_view prefix, std::string_view uri) {
    return xmlXPathRegisterNs(self.require().context.get(), bytes(prefix), bytes(uri)) == 0;
}

void register_php_functions(XPath& self, Value allowed) {
    const auto add = [&self](Value name, Value callback, const char* expectation) {
        std::string error;
        const Callable callable = resolve_callback(callback, &error);
        if (!callable) throw_argument_as("TypeError", 1, "must be {}, {}", expectation, error);
        const Rc<String> text = to_string(name);
        if (text->size() == 0 || std::strlen(text->data()) != text->size())
            throw_argument_error(1, "must be an array containing valid callback names");
        self.require().callbacks[{"", text->data()}] = callable;
    };
    if (allowed.is_string()) add(allowed, allowed, "a callable");
    for (const auto [key, value] : *(allowed.is_array() ? allowed.as_array() : Array::empty()))
        add(key.is_string() ? key.to_value() : value.deref(), value.deref(), "an array with valid callbacks as values");
    self.require().has_callbacks = true;
    self.require().may_call_any = allowed.is_null();
}

void register_php_function_ns(XPath& self, Path uri, Path name, const Callable& callback) {
    if (uri == php_namespace)
        throw_argument_error(1, "must not be \"{}\" because it is reserved by PHP", php_namespace);
    if (xmlValidateNCName(bytes(name), 0) != 0) throw_argument_error(2, "must be a valid callback name");
    self.require().callbacks[{std::string(uri), std::string(name)}] = callback;
    xmlXPathRegisterFuncNS(self.require().context.get(), bytes(name), bytes(uri), on_function);
}

/// XPath has no escapes, so a text with both kinds of quotes is put together from pieces.
Rc<String> quote(Path path) {
    std::string_view text = path;
    std::vector<std::string> pieces;
    do {
        const size_t single = std::min(text.find('\''), text.size()), twice = std::min(text.find('"'), text.size());
        const size_t size = std::max(single, twice);
        pieces.push_back(fmt::format("{0}{1}{0}", single >= twice ? '\'' : '"', text.substr(0, size)));
        text.remove_prefix(size);
    } while (!text.empty());
    return String::make(pieces.size() == 1 ? pieces[0] : fmt::format("concat({})", fmt::join(pieces, ",")));
}

Owned get_document(Object* self) {
    const auto& engine = self->native<XPath>().engine;
    if (!engine) throw_fault(Fault::InvalidState);
    return object_of(engine->document);
}
Owned get_knows_prefixes(Object* self) { return self->native<XPath>().knows_prefixes; }
void set_knows_prefixes(Object* self, Value value) { self->native<XPath>().knows_prefixes = value.as_bool(); }

constexpr Accessor accessors[] = {
    {"virtual DOMDocument $document", get_document},
    {"virtual bool $registerNodeNamespaces", get_knows_prefixes, set_knows_prefixes},
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(DOMDocument $document, bool $registerNodeNS = true)"),
    method<evaluate<false>>(
        "evaluate(string $expression, ?DOMNode $contextNode = null, bool $registerNodeNS = true): tentative mixed"),
    method<evaluate<true>>(
        "query(string $expression, ?DOMNode $contextNode = null, bool $registerNodeNS = true): tentative mixed"),
    method<register_namespace>("registerNamespace(string $prefix, string $namespace): tentative bool"),
    method<register_php_functions>("registerPhpFunctions(array|string|null $restrict = null): tentative void"),
    method<register_php_function_ns>(
        "registerPhpFunctionNS(string $namespaceURI, string $name, callable $callable): void"),
    function<quote>("static quote(string $str): string"),
};
constexpr Accessor modern_accessors[] = {{"virtual Dom\\Document $document", get_document}, accessors[1]};
constexpr BuiltinFunction modern_methods[] = {
    method<construct>("__construct(Dom\\Document $document, bool $registerNodeNS = true)"),
    method<evaluate<false>>("evaluate(string $expression, ?Dom\\Node $contextNode = null, bool $registerNodeNS = "
                            "true): Dom\\NodeList|string|float|bool|null"),
    method<evaluate<true>>(
        "query(string $expression, ?Dom\\Node $contextNode = null, bool $registerNodeNS = true): Dom\\NodeList"),
    method<register_namespace>("registerNamespace(string $prefix, string $namespace): bool"),
    method<register_php_functions>("registerPhpFunctions(array|string|null $restrict = null): void"),
    method<register_php_function_ns>(
        "registerPhpFunctionNS(string $namespaceURI, string $name, callable $callable): void"),
    function<quote>("static quote(string $str): string"),
};
constexpr BuiltinClass classes[] = {
    class_with_accessors<XPath, accessors>("class DOMXPath").with(methods).with(modifier::not_serializable),
    class_with_accessors<XPath, modern_accessors>("final class Dom\\XPath")
        .with(modern_methods)
        .with(modifier::not_serializable),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

} // namespace zou::dom
