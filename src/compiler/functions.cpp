// Whole functions: their declarations, closures and what those capture, and how they start and end.
#include "compiler/attributes.h"
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

bool has_parameter(const Node& function, std::string_view name) {
    const auto parameters = items_of(function.part(0));
    return std::any_of(parameters.begin(), parameters.end(),
                       [&](const Node* parameter) { return parameter->text == name; });
}

/// Visits the variables that an arrow function's body names.
void for_each_named_variable(const Node* node, FunctionRef<void(std::string_view)> visit) {
    if (!node || node->is(Kind::Class)) return;
    if (node->is(Kind::Variable)) return visit(node->text);
    if (node->is(Kind::Closure)) return for_each_named_variable(node->part(1), visit);
    if (node->is(Kind::ArrowFunction)) return for_each_named_variable(node->part(2), visit);
    for (const Node* part : *node) for_each_named_variable(part, visit);
}

} // namespace

FunctionCompiler::FunctionCompiler(Source& source, FunctionDef& def, Modifiers modifiers) : Emitter(source), def_(def) {
    def.unit = &source.writer.unit();
    def.modifiers = modifiers | (source.strict_types ? modifier::strict_types : 0);
}

FunctionCompiler::FunctionCompiler(FunctionCompiler& outer, FunctionDef& def, std::string_view name,
                                   Modifiers modifiers, const HookedProperty* hooked)
    : FunctionCompiler(outer.source_, def, modifiers) {
    name_ = name;
    hooked_ = hooked;
    source_.writer.write(def.name, name);
    // A closure that uses `$this` cannot be unbound from it, but the closure around it can.
    const bool inherits_this = is(modifier::closure) && outer.surely_has_this_ && !outer.is(modifier::closure);
    surely_has_this_ = !is(modifier::is_static) && (inherits_this || is(modifier::visibility));
    if (is(modifier::initializer)) host_ = outer.host_;
}

const FunctionDef& FunctionCompiler::compile_top_level(Source& source, Node& statements) {
    FunctionDef& def = source.writer.make<FunctionDef>();
    FunctionCompiler compiler(source, def, modifier::top_level);
    def.line_start = 1;
    def.line_end = statements.end_line;
    compiler.top_statement(&statements);
    source.line = statements.end_line;
    compiler.final_return(source.settings.starts_in_code ? Value::null() : Value(1));
    compiler.finish();
    return def;
}

// A closure may be bound to any class, a trait used by any, and top-level code included from any.
bool FunctionCompiler::is_scope_known() const {
    if (host_->is(modifier::closure)) return false;
    return source_.klass ? source_.klass->kind() != ClassKind::Trait : !host_->is(modifier::top_level);
}

void FunctionCompiler::check_class_fetch(uint32_t fetch) const {
    if (fetch == class_fetch::by_name || !is_scope_known()) return;
    if (!source_.klass) fail("Cannot use \"{}\" when no class scope is active", class_fetch_keyword(fetch));
    if (fetch == class_fetch::parent && source_.klass->parent_name().empty())
        fail("Cannot use \"parent\" when current class scope has no parent");
}

std::string_view FunctionCompiler::known_class_name(uint32_t fetch) const {
    if (!source_.klass || !is_scope_known() || fetch == class_fetch::late_static) return {};
    return fetch == class_fetch::self ? source_.klass->name() : source_.klass->parent_name();
}

std::string FunctionCompiler::qualified_name() const {
    if (!source_.klass || is(modifier::closure)) return std::string(name_);
    return fmt::format("{}::{}", shown(source_.klass->name()), name_);
}

void FunctionCompiler::finish() {
    for (const Goto& jump : gotos_) resolve_goto(jump);
    Emitter::finish(def_);
    UnitWriter& writer = source_.writer;
    writer.write(def_.nested_functions, nested_functions_);
    const StaticVariable* variable = statics_.data();
    for (StaticDef& def : writer.resize(def_.statics, statics_.size())) {
        writer.write(def.name, variable->name);
        writer.write(def.initial_value, variable->initial_value);
        def.captured = variable++->captured;
    }
}

uint32_t FunctionCompiler::add_nested(FunctionDef& def) {
    nested_functions_.push_back(&def);
    return static_cast<uint32_t>(nested_functions_.size() - 1);
}

void FunctionCompiler::function_declaration(const Node& node, bool is_top_level) {
    const std::string_view name = source_.names.declare(T_FUNCTION, node.text), key = source_.tree.lower(name);
    if (key == "__autoload") fail("__autoload() is no longer supported, use spl_autoload_register() instead");
    if (last_name(key) == "assert")
        fail("Defining a custom assert() function is not allowed, as the function has special semantics");

    FunctionDef& def = source_.writer.make<FunctionDef>();
    if (!is_top_level) emit(DECLARE_FUNCTION, string(key), Operand::unused(add_nested(def)));
    ClassCompiler* enclosing_class = std::exchange(source_.klass, nullptr);
    FunctionCompiler(*this, def, name, 0).compile(node);
    source_.klass = enclosing_class;
    if (!is_top_level) return;

    if (const Callee earlier = find_function(key)) {
        source_.line = node.line;
        if (earlier.builtin) fail("Cannot redeclare function {}()", name);
        fail("Cannot redeclare function {}() (previously declared in {}:{})", name, source_.path,
             earlier.user->line_start);
    }
    source_.hoisted_functions.emplace(key, &def);
    source_.functions.push_back(&def);
}

std::string_view FunctionCompiler::closure_name(uint32_t line) {
    const std::string number = fmt::format(":{}}}", line);
    if (host_->is(modifier::top_level)) return source_.tree.join({"{closure:", source_.path, number});
    if (host_->is(modifier::closure)) return source_.tree.join({"{closure:", host_->name_, number});
    return source_.tree.join({"{closure:", host_->qualified_name(), "()", number});
}

Operand FunctionCompiler::closure(const Node& node) {
    FunctionDef& def = source_.writer.make<FunctionDef>();
    FunctionCompiler inner(*this, def, closure_name(node.line), modifier::closure | to_modifiers(node.modifiers));
    const Operand result = emit_tmp(DECLARE_LAMBDA_FUNCTION, {}, Operand::unused(add_nested(def)));
    bind_captures(node, result, inner);
    inner.compile(node);
    return result;
}

void FunctionCompiler::bind_captures(const Node& node, const Operand& closure, FunctionCompiler& inner) {
    const auto is_captured = [&](std::string_view name) {
        return std::any_of(inner.statics_.begin(), inner.statics_.end(),
                           [&](const StaticVariable& other) { return other.name == name; });
    };
    const auto capture = [&](std::string_view name, uint32_t flags) {
        flags |= inner.add_static(name, Value::undef(), true);
        emit(BIND_LEXICAL, closure, named_variable(name), flags);
        inner.captures_.push_back({flags, source_.line});
    };
    if (node.is(Kind::ArrowFunction))
        return for_each_named_variable(node.part(2), [&](std::string_view name) {
            if (name != "this" && !is_superglobal(name) && !has_parameter(node, name) && !is_captured(name))
                capture(name, op_flag::implicit);
        });
    for (const Node* variable : items_of(node.part(1))) {
        if (variable->text == "this") fail("Cannot use $this as lexical variable");
        if (is_superglobal(variable->text)) fail("Cannot use auto-global as lexical variable");
        if (is_captured(variable->text)) fail("Cannot use variable ${} twice", variable->text);
        if (has_parameter(node, variable->text))
            fail("Cannot use lexical variable ${} as a parameter name", variable->text);
        source_.line = variable->line;
        capture(variable->text, variable->by_reference ? op_flag::by_reference : 0);
    }
}

void FunctionCompiler::bind_captured_variables() {
    for (const auto [flags, line] : captures_) {
        if (!(flags & op_flag::implicit)) source_.line = line;
        const Operand captured = named_variable(statics_[flags >> op_flag::index_shift].name);
        emit(BIND_STATIC, captured, {}, flags & op_flag::implicit ? flags : flags | op_flag::captured);
    }
}

void FunctionCompiler::compile(const Node& declaration) {
    const auto [parameters, captures, body, return_type, attribute_groups, doc_comment] = declaration.parts<6>();
    def_.line_start = declaration.line;
    def_.line_end = declaration.end_line;
    source_.writer.write(def_.doc_comment, text_of(doc_comment));
    if (declaration.by_reference) def_.modifiers |= modifier::by_reference;
    if (declaration.yields) def_.modifiers |= modifier::generator;

    const bool is_member = declaration.is(Kind::Method) || declaration.is(Kind::Hook);
    const AttributeSite site{is_member ? attribute_target::method : attribute_target::function, 0,
                             declaration.is(Kind::Hook)};
    const CompiledAttributes attributes = compile_attributes(attribute_groups, site, *this);
    def_.attributes = attributes.defs;
    def_.modifiers |= attributes.modifiers;

    signature(declaration);
    if (is(modifier::generator)) {
        check_generator_type();
        emit(GENERATOR_CREATE);
    }
    bind_captured_variables();
    if (is(modifier::no_discard)) check_no_discard();
    if (body) function_body(*body);

    source_.line = declaration.line;
    if (declaration.is(Kind::Method)) source_.klass->check_magic_method(def_, return_type_);
    source_.line = declaration.end_line;
    final_return(Value::null());
    finish();
}

void FunctionCompiler::function_body(Node& body) {
    if (!body.is_expression() || return_type_.has(type_mask::never)) return statement(&body);
    source_.line = body.line;
    if (!hooked_ || hooked_->hook == "get") return return_statement(&body);

    Node* self = source_.tree.make(Kind::Variable, body.line);
    self->text = "this";
    Node* property_name = source_.tree.make_literal(string(hooked_->name).value, body.line);
    Node* property = source_.tree.make(Kind::Property, body.line, std::array{self, property_name});
    discard(assign(*property, [&] { return expression(body); }));
}

void FunctionCompiler::check_generator_type() const {
    if (!return_type_.is_present() || return_type_.has(type_mask::object | type_mask::iterable)) return;
    for (const DeclaredType::Intersection& intersection : return_type_.classes)
        for (const std::string_view name : intersection)
            for (const std::string_view supertype : {"Generator", "Iterator", "Traversable"})
                if (equals_ignoring_case(name, supertype)) return;
    fail("Generator return type must be a supertype of Generator, {} given", return_type_.to_string());
}

void FunctionCompiler::check_no_discard() const {
    if (!return_type_.has(type_mask::void_type | type_mask::never)) return;
    fail("A {} {} does not return a value, but #[\\NoDiscard] requires a return value",
         return_type_.has(type_mask::never) ? "never returning" : "void", source_.klass ? "method" : "function");
}

// `value` is null for a bare `return`.
void FunctionCompiler::verify_return_type(Operand* value) {
    if (!return_type_.is_present() || is(modifier::generator)) return;
    const std::string_view noun = source_.klass ? "method" : "function";
    if (return_type_.has(type_mask::never)) fail("A never-returning {} must not return", noun);
    if (return_type_.has(type_mask::void_type)) {
        if (!value) return;
        const bool is_null = value->is_constant() && value->value.is_null();
        fail("A void {} must not return a value{}", noun,
             is_null ? R"( (did you mean "return;" instead of "return null;"?))" : "");
    }
    if (!value)
        fail("A {} with return type must return a value{}", noun,
             return_type_.has(type_mask::null) ? R"( (did you mean "return null;" instead of "return;"?))" : "");
    if (return_type_.mask == type_mask::mixed) return;
    if (!value->is_constant())
        emit(VERIFY_RETURN_TYPE, *value);
    else if (!type_mask::accepts(return_type_.mask, value->value) &&
             !(value->value.is_array() && return_type_.has(type_mask::iterable)))
        *value = emit_tmp(VERIFY_RETURN_TYPE, *value);
}

void FunctionCompiler::final_return(Value value) {
    if (is(modifier::generator)) {
        emit(GENERATOR_RETURN, Operand::constant(value));
    } else if (return_type_.has(type_mask::never)) {
        emit(VERIFY_NEVER_TYPE);
    } else {
        if (return_type_.is_present() && !return_type_.has(type_mask::void_type)) emit(VERIFY_RETURN_TYPE);
        if (is(modifier::by_reference))
            emit(RETURN_BY_REF, Operand::constant(value), {}, op_flag::returns_function);
        else
            emit(RETURN, Operand::constant(value));
    }
}

} // namespace zou::compiler
