// Class declarations, with their constants, methods and trait uses.
#include "compiler/attributes.h"
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "runtime/conversions.h"

namespace zou::compiler {

using namespace syntax;

namespace {

ClassKind kind_of(TokenKind keyword) {
    switch (keyword) {
    case T_INTERFACE: return ClassKind::Interface;
    case T_TRAIT: return ClassKind::Trait;
    case T_ENUM: return ClassKind::Enum;
    default: return ClassKind::Class;
    }
}

} // namespace

ClassCompiler::ClassCompiler(const Node& node, FunctionCompiler& scope)
    : node_(node), scope_(scope), source_(scope.source()), def_(source_.writer.make<ClassDef>()) {}

ClassDef& ClassCompiler::compile() {
    ClassCompiler* outer_class = source_.klass;
    header();
    make_room_for_members();
    for (const Node* member : *node_.part(2)) {
        source_.line = member->line;
        switch (member->kind) {
        case Kind::Method: method(*member); break;
        case Kind::Properties: properties(*member); break;
        case Kind::Constants: constants(*member); break;
        case Kind::EnumCase: enum_case(*member); break;
        default: trait_use(*member);
        }
    }
    source_.writer.write(def_.methods, methods_);
    source_.writer.write(def_.traits, traits_);
    trait_adaptations();
    source_.klass = outer_class;
    return def_;
}

bool ClassCompiler::may_bind_early() const {
    const bool is_stringable = kind() != ClassKind::Trait && methods_by_key_.contains("__tostring");
    return def_.interfaces.empty() && def_.traits.empty() && kind() != ClassKind::Enum && !is_stringable &&
           !has_typed_set_hook_;
}

Value ClassCompiler::known_constant(std::string_view constant) const {
    const auto found = constant_values_.find(constant);
    return found == constant_values_.end() ? Value::undef() : found->second;
}

const FunctionDef* ClassCompiler::find_method(std::string_view method) const {
    const auto found = methods_by_key_.find(source_.tree.lower(method));
    return found == methods_by_key_.end() ? nullptr : found->second;
}

std::string_view ClassCompiler::declared_name() {
    if (source_.klass) fail("Class declarations may not be nested");
    const std::string_view article = kind() == ClassKind::Enum || kind() == ClassKind::Interface ? "an" : "a";
    if (is_reserved_class_name(node_.text))
        fail("Cannot use \"{}\" as {} {} name as it is reserved", node_.text, article, kind_name());
    if (node_.text == "_") source_.deprecate("Using \"_\" as {} {} name is deprecated since 8.4", article, kind_name());
    return source_.names.declare(T_CLASS, node_.text);
}

std::string_view ClassCompiler::anonymous_name() {
    const auto [parent, interfaces] = node_.parts<2>();
    const std::string_view prefix = parent ? source_.names.resolve_plain_class(*parent, "class name")
                                    : interfaces
                                        ? source_.names.resolve_plain_class(*interfaces->part(0), "interface name")
                                        : "class";
    return source_.tree.join({fmt::format("{}@anonymous{}{}:{}${:x}", prefix, '\0', source_.path, node_.line,
                                          source_.next_anonymous_class++)});
}

void ClassCompiler::header() {
    const auto [parent, interfaces, members, backing_type, attribute_groups, doc_comment] = node_.parts<6>();
    UnitWriter& writer = source_.writer;
    def_.unit = &writer.unit();
    def_.kind = kind_of(node_.token);
    def_.line_start = node_.line;
    def_.line_end = node_.end_line;
    def_.modifiers = to_modifiers(node_.modifiers);
    if (node_.text.empty()) def_.modifiers |= modifier::anonymous | modifier::not_serializable;
    if (is(modifier::is_readonly)) def_.modifiers |= modifier::forbids_dynamic_properties;
    if (kind() == ClassKind::Enum)
        def_.modifiers |= modifier::is_final | modifier::forbids_dynamic_properties | modifier::not_serializable;
    writer.write(def_.name, is(modifier::anonymous) ? anonymous_name() : declared_name());
    writer.write(def_.doc_comment, text_of(doc_comment));
    if (parent) writer.write(def_.parent, source_.names.resolve_plain_class(*parent, "class name"));

    source_.klass = this;
    const CompiledAttributes attributes = compile_attributes(attribute_groups, {attribute_target::klass}, scope_);
    def_.attributes = attributes.defs;
    def_.modifiers |= attributes.modifiers;
    RelativeText* interface = writer.resize(def_.interfaces, items_of(interfaces).size()).data();
    for (const Node* written : items_of(interfaces))
        writer.write(*interface++, source_.names.resolve_plain_class(*written, "interface name"));
    if (!backing_type) return;
    const DeclaredType type = compile_type(backing_type, scope_);
    if (!type.classes.empty() || (type.mask != type_mask::integer && type.mask != type_mask::string))
        fail("Enum backing type must be int or string, {} given", type.to_string());
    def_.enum_backing_type = type.mask;
}

void ClassCompiler::make_room_for_members() {
    size_t constant_count = 0, property_count = 0;
    for (const Node* member : *node_.part(2)) {
        if (member->is(Kind::EnumCase)) ++constant_count;
        if (member->is(Kind::Constants)) constant_count += member->part(0)->size;
        if (member->is(Kind::Properties)) property_count += member->part(0)->size;
        if (member->is(Kind::Method))
            for (const Node* parameter : *member->part(0)) property_count += is_promoted(*parameter);
    }
    next_constant_ = source_.writer.resize(def_.constants, constant_count).data();
    next_property_ = source_.writer.resize(def_.properties, property_count).data();
}

ConstantDef& ClassCompiler::add_constant(std::string_view constant, const Node* doc_comment,
                                         const Node* attribute_groups, Modifiers modifiers) {
    if (kind() == ClassKind::Interface && !(modifiers & modifier::is_public))
        fail("Access type for interface constant {}::{} must be public", shown_name(), constant);
    if (equals_ignoring_case(constant, "class"))
        fail("A class constant must not be called 'class'; it is reserved for class name fetching");
    if (!constant_values_.emplace(constant, Value::undef()).second)
        fail("Cannot redefine class constant {}::{}", shown_name(), constant);

    ConstantDef& def = *next_constant_++;
    const CompiledAttributes attributes =
        compile_attributes(attribute_groups, {attribute_target::class_constant}, scope_);
    source_.writer.write(def.name, constant);
    source_.writer.write(def.doc_comment, text_of(doc_comment));
    def.modifiers = modifiers | attributes.modifiers;
    def.attributes = attributes.defs;
    def.line = source_.line;
    return def;
}

void ClassCompiler::constants(const Node& group) {
    const auto [bindings, type_node, attribute_groups] = group.parts<3>();
    const Modifiers modifiers = to_member_modifiers(group.modifiers);
    for (const Node* binding : *bindings) {
        const DeclaredType type = compile_type(type_node, scope_);
        if (type.has(type_mask::void_type | type_mask::never | type_mask::callable))
            fail("Class constant {}::{} cannot have type {}", shown_name(), binding->text, type.to_string());
        if ((modifiers & modifier::is_private) && (modifiers & modifier::is_final))
            fail("Private constant {}::{} cannot be final as it is not visible to other classes", shown_name(),
                 binding->text);
        ConstantValue value = scope_.constant_expression(*binding->part(0), ConstantSite::Member);
        if (value.is_known() && !type.admits_default(value.value))
            fail("Cannot use {} as value for class constant {}::{} of type {}", type_name(value.value), shown_name(),
                 binding->text, type.to_string());

        ConstantDef& def = add_constant(binding->text, binding->part(1), attribute_groups, modifiers);
        type.write(def.type, source_.writer);
        source_.writer.write(def.value, value);
        if (!(def.modifiers & modifier::deprecated) && kind() != ClassKind::Trait)
            constant_values_[binding->text] = value.value;
    }
}

void ClassCompiler::enum_case(const Node& node) {
    const auto [value_node, attribute_groups, doc_comment] = node.parts<3>();
    if (kind() != ClassKind::Enum) fail("Case can only be used in enums");
    if (def_.enum_backing_type && !value_node) fail("Case {} of backed enum {} must have a value", node.text, name());
    if (!def_.enum_backing_type && value_node)
        fail("Case {} of non-backed enum {} must not have a value", node.text, name());
    const ConstantValue value =
        value_node ? scope_.constant_expression(*value_node, ConstantSite::Member) : ConstantValue();
    ConstantDef& def =
        add_constant(node.text, doc_comment, attribute_groups, modifier::is_public | modifier::enum_case);
    source_.writer.write(def.value, value);
}

Modifiers ClassCompiler::method_modifiers(const Node& node) {
    Modifiers modifiers = to_member_modifiers(node.modifiers);
    const auto has = [&](Modifiers modifier) { return (modifiers & modifier) != 0; };
    if (has(modifier::is_private) && has(modifier::is_final) && !equals_ignoring_case(node.text, "__construct"))
        source_.warn("Private methods cannot be final as they are never overridden by other classes");

    const bool is_interface = kind() == ClassKind::Interface;
    if (has(modifier::is_abstract) && !is(modifier::is_abstract) && kind() != ClassKind::Trait) {
        if (is(modifier::anonymous)) fail("Anonymous class method {}() must not be abstract", node.text);
        if (kind() != ClassKind::Class)
            fail("{} method {}::{}() must not be abstract", is_interface ? "Interface" : "Enum", name(), node.text);
        fail("Class {} declares abstract method {}() and must therefore be declared abstract", name(), node.text);
    }
    if (is_interface) {
        if (!has(modifier::is_public))
            fail("Access type for interface method {}::{}() must be public", name(), node.text);
        if (has(modifier::is_final)) fail("Interface method {}::{}() must not be final", name(), node.text);
        modifiers |= modifier::is_abstract;
    }
    const bool has_body = node.part(2) != nullptr;
    if (has(modifier::is_abstract)) {
        const std::string_view noun = is_interface ? "Interface" : "Abstract";
        if (has(modifier::is_private) && kind() != ClassKind::Trait)
            fail("{} function {}::{}() cannot be declared private", noun, name(), node.text);
        if (has_body) fail("{} function {}::{}() cannot contain body", noun, name(), node.text);
    } else if (!has_body) {
        fail("Non-abstract method {}::{}() must contain body", shown_name(), node.text);
    }
    return modifiers;
}

void ClassCompiler::method(const Node& node) {
    const Modifiers modifiers = method_modifiers(node);
    const std::string_view key = source_.tree.lower(node.text);
    if (methods_by_key_.contains(key)) fail("Cannot redeclare {}::{}()", shown_name(), node.text);
    FunctionDef& def = source_.writer.make<FunctionDef>();
    methods_by_key_.emplace(key, &def);
    methods_.push_back(&def);
    FunctionCompiler(scope_, def, node.text, modifiers).compile(node);
}

void ClassCompiler::trait_use(const Node& node) {
    for (const Node* trait : *node.part(0)) {
        if (kind() == ClassKind::Interface)
            fail("Cannot use traits inside of interfaces. {} is used in {}", trait->text, name());
        traits_.push_back(source_.names.resolve_plain_class(*trait, "trait name"));
    }
    for (const Node* adaptation : items_of(node.part(1)))
        (adaptation->is(Kind::TraitAlias) ? aliases_ : precedences_).push_back(adaptation);
}

void ClassCompiler::trait_adaptations() {
    UnitWriter& writer = source_.writer;
    const auto write_trait = [&](RelativeText& field, const Node* trait) {
        if (trait) writer.write(field, source_.names.resolve_plain_class(*trait, "trait name"));
    };
    TraitAliasDef* alias = writer.resize(def_.trait_aliases, aliases_.size()).data();
    for (const Node* node : aliases_) {
        source_.line = node->line;
        for (const TokenKind keyword : {T_STATIC, T_ABSTRACT})
            if (node->modifiers.has(keyword))
                fail("Cannot use \"{}\" as method modifier in trait alias", spelling(keyword));
        write_trait(alias->trait, node->part(0));
        writer.write(alias->method, node->part(1)->text);
        writer.write(alias->alias, text_of(node->part(2)));
        alias++->modifiers = to_modifiers(node->modifiers);
    }
    TraitPrecedenceDef* precedence = writer.resize(def_.trait_precedences, precedences_.size()).data();
    for (const Node* node : precedences_) {
        source_.line = node->line;
        write_trait(precedence->trait, node->part(0));
        writer.write(precedence->method, node->part(1)->text);
        RelativeText* excluded = writer.resize(precedence++->excluded, node->part(2)->size).data();
        for (const Node* trait : *node->part(2)) write_trait(*excluded++, trait);
    }
}

} // namespace zou::compiler
