#include "inspect/op_text.h"

#include "value/array.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

using enum Opcode;

std::string escaped(std::string_view text) {
    constexpr std::string_view special = "\n\r\t\f\v\x1b\\\"", letters = "nrtfve\\\"";
    std::string out;
    for (const char c : text) {
        if (const size_t index = special.find(c); index != special.npos)
            out += {'\\', letters[index]};
        else if (c < ' ' || c > '~')
            out += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
        else
            out += c;
    }
    return out;
}

std::string literal_text(Value literal) {
    switch (literal.tag) {
    case Tag::Bool: return literal.as_bool() ? "bool(true)" : "bool(false)";
    case Tag::Int: return fmt::format("int({})", literal.as_int());
    case Tag::Float: return fmt::format("float({:g})", literal.as_float());
    case Tag::String: return fmt::format("string(\"{}\")", escaped(literal.as_string()->view()));
    case Tag::Array: return "array(...)";
    case Tag::Indirect: return valueless_literal(literal)->is_deferred() ? "zval(type=11)" : "zval(type=13)";
    default: return "null";
    }
}

std::string types_text(TypeMask types) {
    using namespace type_mask;
    static constexpr std::pair<TypeMask, std::string_view> names[] = {
        {null, "null"},       {only_false, "false"}, {only_true, "true"}, {boolean, "bool"},  {integer, "long"},
        {floating, "double"}, {string, "string"},    {array, "array"},    {object, "object"}, {resource, "resource"}};
    std::string list;
    for (const auto& [mask, name] : names)
        if (types & mask) list.append(list.empty() ? "" : ", ").append(name);
    return std::has_single_bit(types) ? "(" + list + ")" : "TYPE [" + list + "]";
}

bool has_element_key(Opcode opcode) {
    return is_between(opcode, FETCH_DIM_R, FETCH_DIM_UNSET) || is_between(opcode, ASSIGN_DIM, ASSIGN_DIM_OP) ||
           is_between(opcode, FETCH_LIST_R, FETCH_LIST_W) || opcode == UNSET_DIM || opcode == ISSET_ISEMPTY_DIM_OBJ;
}

class OpWriter {
public:
    OpWriter(const Body& body, uint32_t index, const OpStyle& style)
        : body_(body), index_(index), style_(style), op_(body.ops[index]), info_(describe(op_.opcode)) {}

    std::string write() {
        if (op_.result_kind != OperandKind::Unused)
            text_ = value_text(OpField::Result, op_.result_kind, op_.result) + " = ";
        text_ += info_.name;
        extended();
        operand(OpField::Op1, op_.op1_kind, op_.op1, info_.op1);
        second_operand();
        if (info_.extended == Role::Jump) add(style_.target(op_.extended));
        return std::move(text_);
    }

private:
    void add(std::string_view word) { text_.append(" ").append(word); }
    void add_if(uint32_t flag, std::string_view word) {
        if (op_.extended & flag) add(word);
    }

    std::string value_text(OpField field, OperandKind kind, uint32_t number) const {
        std::string plain = operand_text(body_, kind, number);
        return kind == OperandKind::Const ? plain : style_.variable(index_, field, std::move(plain));
    }

    void extended() {
        switch (info_.extended) {
        case Role::Number:
            if (op_.opcode != COUNT) add(std::to_string(op_.extended));
            return;
        case Role::Operator: return add(fmt::format("({})", describe(static_cast<Opcode>(op_.extended)).name));
        case Role::CastTag: return add(types_text(type_mask::of(static_cast<Tag>(op_.extended))));
        case Role::Types: return add(types_text(op_.extended));
        case Role::Builtin: text_ += fmt::format("({})", body_.text(op_.extended)); return;
        case Role::Inclusion: {
            constexpr std::string_view names[] = {"(eval)", "(include)", "(include_once)", "(require)",
                                                  "(require_once)"};
            return add(names[op_.extended]);
        }
        case Role::ArrayInit:
            if (op_.opcode == INIT_ARRAY) add(std::to_string(op_.extended >> op_flag::index_shift));
            if (op_.opcode == INIT_ARRAY && !(op_.extended & op_flag::not_packed)) add("(packed)");
            [[fallthrough]];
        case Role::Binding: return add_if(op_flag::by_reference, "(ref)");
        case Role::Flags: return flags();
        default: return;
        }
    }

    void flags() {
        const Opcode opcode = op_.opcode;
        if (is_between(opcode, FETCH_R, FETCH_UNSET) || opcode == UNSET_VAR || opcode == ISSET_ISEMPTY_VAR)
            add(op_.extended & op_flag::keep_name ? "(global+lock)"
                : op_.extended & op_flag::global  ? "(global)"
                                                  : "(local)");
        if (is_between(opcode, ISSET_ISEMPTY_CV, ISSET_ISEMPTY_STATIC_PROP))
            add(op_.extended & op_flag::is_empty ? "(empty)" : "(isset)");
        if (is_between(opcode, FETCH_OBJ_R, FETCH_STATIC_PROP_UNSET)) {
            add_if(op_flag::by_reference, "(ref)");
            add_if(op_flag::dim_write, "(dim write)");
        }
        if (opcode == ASSIGN_REF || opcode == RETURN_BY_REF || opcode == YIELD) {
            add_if(op_flag::returns_function, "(function)");
            add_if(op_flag::returns_value, "(value)");
        }
    }

    void class_fetch_words(uint32_t fetch) {
        constexpr std::string_view kinds[] = {"", "(self)", "(parent)", "(static)"};
        if (fetch & class_fetch::kind_mask) add(kinds[fetch & class_fetch::kind_mask]);
        if (fetch & class_fetch::no_autoload) add("(no-autoload)");
        if (fetch & class_fetch::silent) add("(silent)");
        if (fetch & class_fetch::exception) add("(exception)");
    }

    void operand(OpField field, OperandKind kind, uint32_t number, Role role) {
        if (role == Role::Table) return jump_table(body_.literals[number]);
        if (kind != OperandKind::Unused) return add(value_text(field, kind, number));
        switch (role) {
        case Role::This: return add("THIS");
        case Role::Key: return add("NEXT");
        case Role::Method: return add("CONSTRUCTOR");
        case Role::Class: return class_fetch_words(number);
        case Role::Jump: return add(style_.target(number));
        case Role::Number:
        case Role::Argument: return add(std::to_string(number));
        case Role::Flags:
            if (op_.opcode == FETCH_CLASS) return class_fetch_words(number);
            if (number & op_flag::unqualified) add("(unqualified-in-namespace)");
            return;
        default: return;
        }
    }

    void second_operand() {
        if (info_.extended == Role::FreeKind && op_.extended)
            return add(fmt::format("loop-end(+{})", distance_to_last_free()));
        if (op_.opcode == FAST_RET) {
            if (op_.op2 != ~0u) add(fmt::format("try-catch({})", op_.op2));
            return;
        }
        const bool is_hidden =
            op_.opcode == SEND_UNPACK || (op_.opcode == CATCH && (op_.extended & op_flag::last_catch)) ||
            (is_between(op_.opcode, ASSIGN_STATIC_PROP, ASSIGN_STATIC_PROP_REF) && op_.op2_kind == OperandKind::Unused);
        if (is_hidden) return;
        if (op_.op2_kind == OperandKind::Const && has_element_key(op_.opcode) && body_.literals[op_.op2].is_string())
            if (const std::optional<int64_t> index = parse_canonical_int(body_.text(op_.op2)))
                return add(fmt::format("int({})", *index));
        operand(OpField::Op2, op_.op2_kind, op_.op2, info_.op2);
    }

    void jump_table(Value table) {
        for (auto [label, target] : *table.as_array()) {
            add(label.is_int() ? fmt::format("{}:", label.as_int())
                               : fmt::format("\"{}\":", label.as_string()->view()));
            add(style_.target(static_cast<uint32_t>(target.as_int())) + ",");
        }
        add("default:");
    }

    uint32_t distance_to_last_free() const {
        const Op* op = &op_;
        while (op->opcode != op_.opcode || op->op1 != op_.op1 || op->extended) ++op;
        return static_cast<uint32_t>(op - &op_);
    }

    const Body& body_;
    uint32_t index_;
    const OpStyle& style_;
    const Op& op_;
    const OpcodeInfo& info_;
    std::string text_;
};

} // namespace

std::string OpStyle::variable(uint32_t, OpField, std::string plain) const { return plain; }

std::string OpStyle::target(uint32_t index) const { return fmt::format("{:04}", index); }

std::string op_text(const Body& body, uint32_t index, const OpStyle& style) {
    return OpWriter(body, index, style).write();
}

std::string operand_text(const Body& body, OperandKind kind, uint32_t number) {
    if (kind == OperandKind::Const) return literal_text(body.literals[number]);
    if (kind == OperandKind::Cv) return fmt::format("CV{}(${})", number, body.def->variables[number].view());
    return fmt::format("{}{}", kind == OperandKind::Tmp ? 'T' : 'V', body.def->variables.size() + number);
}

} // namespace zou::inspect
