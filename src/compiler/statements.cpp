// Statements that do not loop or jump, and declarations at the top level.
#include "compiler/attributes.h"
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "compiler/script_encoding.h"
#include "runtime/conversions.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;
using Namespaces = Source::Namespaces;

void FunctionCompiler::top_statement(Node* node) {
    if (!node) return;
    if (node->is(Kind::Block)) {
        for (Node* inner : *node) top_statement(inner);
        return;
    }
    if (node->is(Kind::Function) || node->is(Kind::Class)) {
        source_.line = node->line;
        node->is(Kind::Class) ? void(class_declaration(*node, true)) : function_declaration(*node, true);
        source_.line = node->end_line;
    } else {
        statement(node);
    }
    if (source_.namespaces == Namespaces::OutsideBraces && !node->is(Kind::Namespace) && !node->is(Kind::HaltCompiler))
        fail("No code may exist outside of namespace {{}}");
}

void FunctionCompiler::statement(Node* node) {
    if (!node) return;
    source_.line = node->line;
    plain_statement(*node);
    const bool ticks = source_.ticks > 0 && !node->is(Kind::Block) && !node->is(Kind::Label);
    if (ticks && (ops_.empty() || ops_.back().opcode != TICKS))
        emit(TICKS, {}, {}, static_cast<uint32_t>(source_.ticks));
}

void FunctionCompiler::plain_statement(Node& node) {
    switch (node.kind) {
    case Kind::Block:
        for (Node* inner : node) statement(inner);
        return;
    case Kind::Echo: emit(ECHO, expression(*node.part(0))); return;
    case Kind::If: return if_statement(node);
    case Kind::While: return loop(nullptr, node.part(0), nullptr, node.part(1), true);
    case Kind::DoWhile: return loop(nullptr, node.part(1), nullptr, node.part(0), false);
    case Kind::For: return loop(node.part(0), node.part(1), node.part(2), node.part(3), true);
    case Kind::Foreach: return foreach_statement(node);
    case Kind::Switch: return switch_statement(node);
    case Kind::Jump: return break_or_continue(node);
    case Kind::Return: return return_statement(node.part(0));
    case Kind::Goto: return goto_statement(node);
    case Kind::Label: return label(node);
    case Kind::Global: return global(*node.part(0));
    case Kind::Static: return static_variable(node);
    case Kind::Unset: return unset(*node.part(0));
    case Kind::Try: return try_statement(node);
    case Kind::Declare: return declare(node);
    case Kind::Namespace: return namespace_statement(node);
    case Kind::Use:
        for (const Node* import : node) source_.names.import(*import);
        return;
    case Kind::HaltCompiler:
        if (source_.namespaces == Namespaces::InsideBraces)
            fail("__HALT_COMPILER() can only be used from the outermost scope");
        source_.writer.unit().halt_offset = node.value.as_int() - source_.settings.bytes_added;
        return;
    case Kind::Constants: return global_constants(node);
    case Kind::Function: return function_declaration(node, false);
    case Kind::Class: class_declaration(node, false); return;
    case Kind::Throw:
        source_.line = node.line;
        emit(THROW, expression(*node.part(0)));
        return;
    default: return discard(expression(node));
    }
}

void FunctionCompiler::if_statement(const Node& node) {
    Jumps to_end;
    for (uint32_t i = 0; i < node.size; ++i) {
        const auto [condition, body] = node.part(i)->parts<2>();
        if (!condition) {
            statement(body);
            break;
        }
        const uint32_t to_next = emit_jump(JMPZ, expression(*condition));
        statement(body);
        if (i + 1 < node.size) {
            source_.line = node.part(i)->line;
            to_end.push_back(emit_jump());
        }
        point_here(to_next);
    }
    point_here(to_end);
}

void FunctionCompiler::global(Node& variable_node) {
    if (variable_node.is_variable("this")) fail("Cannot use $this as global variable");
    const bool is_named = variable_node.is(Kind::Variable);
    const Operand name = is_named ? string(variable_node.text) : as_string(expression(*variable_node.part(0)));
    if (is_named && !is_superglobal(variable_node.text)) {
        note_implicit_variable(variable_node.text, Fetch::Read);
        emit(BIND_GLOBAL, named_variable(variable_node.text), name);
        return;
    }
    def_.modifiers |= modifier::dynamic_scope;
    const Operand shared = emit_var(FETCH_W, name, {}, op_flag::global | op_flag::keep_name);
    const Operand local = emit_var(FETCH_W, name, {}, is_named ? op_flag::global : 0);
    discard(emit_var(ASSIGN_REF, local, shared));
}

/// Gives the variable's index, shifted as a binding has it.
uint32_t FunctionCompiler::add_static(std::string_view name, Value initial_value, bool captured) {
    statics_.push_back({name, initial_value, captured});
    return static_cast<uint32_t>(statics_.size() - 1) << op_flag::index_shift;
}

void FunctionCompiler::static_variable(const Node& node) {
    if (node.text == "this") fail("Cannot use $this as static variable");
    for (const StaticVariable& earlier : statics_)
        if (earlier.name == node.text) fail("Duplicate declaration of static variable ${}", node.text);
    Node* value = node.part(0);
    if (value) fold(*value);
    const Value initial_value = !value ? Value::null() : value->is(Kind::Literal) ? value->value : Value::undef();
    const uint32_t binding = add_static(node.text, initial_value, false) | op_flag::by_reference;
    const Operand bound = named_variable(node.text);
    if (!initial_value.is_undef()) {
        emit(BIND_STATIC, bound, {}, binding);
        return;
    }
    const uint32_t if_initialized = emit_jump(BIND_INIT_STATIC_OR_JMP, bound);
    ops_.back().extended = binding & ~op_flag::by_reference;
    emit(BIND_STATIC, bound, expression(*value), binding);
    point_here(if_initialized);
}

bool FunctionCompiler::is_first_statement(const Node& node, bool after_empty_ones) const {
    for (const Node* earlier : *source_.statements) {
        if (earlier == &node) return true;
        if (earlier ? !earlier->is(Kind::Declare) : !after_empty_ones) break;
    }
    return false;
}

void FunctionCompiler::declare(const Node& node) {
    const auto [directives, body] = node.parts<2>();
    const int64_t outer_ticks = source_.ticks;
    for (const Node* directive : *directives) {
        const std::string_view name = source_.tree.lower(directive->text);
        const Node& setting = *directive->part(0);
        if (!setting.is(Kind::Literal)) {
            if (name == "encoding")
                throw SourceError{SourceError::Kind::Compile, source_.line, "Encoding must be a literal"};
            fail("declare({}) value must be a literal", directive->text);
        }
        if (name == "ticks") {
            source_.ticks = to_int(setting.value);
        } else if (name == "encoding") {
            if (source_.settings.transcoding == CompileSettings::Transcoding::Off) {
                source_.warn("declare(encoding=...) ignored because Zend multibyte feature is turned off by settings");
            } else if (const Rc<String> encoding = to_string(setting.value); !is_script_encoding(encoding->view())) {
                source_.warn("Unsupported encoding [{}]", encoding->view());
            }
            if (!is_first_statement(node, false))
                fail("Encoding declaration pragma must be the very first statement in the script");
        } else if (name == "strict_types") {
            if (!is_first_statement(node, true))
                fail("strict_types declaration must be the very first statement in the script");
            if (body) fail("strict_types declaration must not use block mode");
            if (!setting.value.is_int() || setting.value.bits > 1)
                fail("strict_types declaration must have 0 or 1 as its value");
            source_.strict_types = source_.strict_types || setting.value.bits;
            if (source_.strict_types) def_.modifiers |= modifier::strict_types;
        } else {
            source_.warn("Unsupported declare '{}'", directive->text);
        }
    }
    if (!body) return;
    statement(body);
    source_.ticks = outer_ticks;
}

void FunctionCompiler::namespace_statement(const Node& node) {
    Node* body = node.part(0);
    const Namespaces before = source_.namespaces;
    if (before != Namespaces::None && (before == Namespaces::Unbraced) != !body)
        fail("Cannot mix bracketed namespace declarations with unbracketed namespace declarations");
    if (before == Namespaces::InsideBraces) fail("Namespace declarations cannot be nested");
    if (before == Namespaces::None && !is_first_statement(node, true))
        fail("Namespace declaration statement has to be the very first statement or after any declare call in the "
             "script");
    if (equals_ignoring_case(node.text, "namespace")) fail("Cannot use '{}' as namespace name", node.text);

    source_.names.enter_namespace(node.text);
    source_.namespaces = body ? Namespaces::InsideBraces : Namespaces::Unbraced;
    if (!body) return;
    top_statement(body);
    source_.names.enter_namespace({});
    source_.namespaces = Namespaces::OutsideBraces;
}

void FunctionCompiler::global_constants(const Node& node) {
    const auto [bindings, type, attribute_groups] = node.parts<3>();
    if (attribute_groups && bindings->size > 1) fail("Cannot apply attributes to multiple constants at once");
    for (const Node* binding : *bindings) {
        const ConstantValue value = constant_expression(*binding->part(0), ConstantSite::Argument);
        for (const std::string_view reserved : {"true", "false", "null"})
            if (equals_ignoring_case(binding->text, reserved)) fail("Cannot redeclare constant '{}'", binding->text);
        const Operand name = string(source_.names.declare(T_CONST, binding->text));
        set_op2(emit(attribute_groups ? DECLARE_ATTRIBUTED_CONST : DECLARE_CONST, name), value);
    }
    if (!attribute_groups) return;
    const uint32_t literal =
        add_literal({.attributes = compile_attributes(attribute_groups, {attribute_target::constant}, *this).defs});
    Op& data = emit(OP_DATA);
    data.op1_kind = OperandKind::Const;
    data.op1 = literal;
}

Operand FunctionCompiler::class_declaration(const Node& node, bool is_top_level) {
    ClassCompiler compiler(node, *this);
    ClassDef& def = compiler.compile();
    const auto index = static_cast<uint32_t>(source_.classes.size());
    source_.classes.push_back(&def);
    source_.line = node.line;

    const std::string_view key = source_.tree.lower(compiler.name());
    if (is_top_level && compiler.may_bind_early() && source_.hoisted_classes.insert(key).second) {
        // After a `return`, the class may be there to stand in for one that exists, and then must not clash with it.
        def.binding =
            def.parent.empty() && !has_returned_ ? ClassDef::Binding::Hoisted : ClassDef::Binding::WhenPossible;
        if (def.binding == ClassDef::Binding::Hoisted) return {};
    }
    const Operand name = string(key), parent = def.parent.empty() ? Operand() : string(source_.tree.lower(def.parent));
    if (compiler.is(modifier::anonymous)) return emit_var(DECLARE_ANON_CLASS, name, parent, index);
    emit(def.binding == ClassDef::Binding::AtOpcode ? DECLARE_CLASS : DECLARE_CLASS_DELAYED, name, parent, index);
    return {};
}

} // namespace zou::compiler
