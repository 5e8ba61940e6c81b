// The syntax tree. Every node has the same shape; each kind says what its parts are.
#pragma once

#include "syntax/token.h"
#include "value/string.h"

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace zou::syntax {

/// After each kind: its parts, where `?` may be null and `...` is any number; then the other fields that it uses.
enum class Kind : uint8_t {
    // Places: what can be assigned to.
    Variable,         ///< text. In "${...}", the token of a place is T_STRING_VARNAME or T_DOLLAR_OPEN_CURLY_BRACES.
    VariableVariable, ///< (name)
    Dim,              ///< (container, key?)
    Property,         ///< (object, name)
    NullsafeProperty, ///< (object, name)
    StaticProperty,   ///< (class, name)

    // Calls. A class or callee is a Name or an expression; arguments are a List or a CallableMarker.
    Call,               ///< (callee, arguments)
    MethodCall,         ///< (object, name, arguments)
    NullsafeMethodCall, ///< (object, name, arguments)
    StaticCall,         ///< (class, name, arguments)
    Pipe,               ///< (argument, callable)

    // Other expressions.
    Literal,        ///< value
    Constant,       ///< (Name)
    MagicConstant,  ///< token
    ClassConstant,  ///< (class, name)
    ClassName,      ///< (class), for `::class`
    Array,          ///< (ArrayItem or Unpack?...), token: `[`, T_ARRAY or T_LIST
    Interpolation,  ///< (part...)
    ShellExec,      ///< (command)
    New,            ///< (class or Class, arguments)
    Assign,         ///< (target, value)
    AssignRef,      ///< (target, source)
    AssignOp,       ///< (target, value), token: the binary operator
    AssignCoalesce, ///< (target, value)
    PreStep,        ///< (target), token: T_INC or T_DEC
    PostStep,       ///< (target), token
    Binary,         ///< (left, right), token
    And,            ///< (left, right)
    Or,             ///< (left, right)
    Coalesce,       ///< (left, right)
    Instanceof,     ///< (object, class)
    Unary,          ///< (operand), token: one of `+-!~`
    Silence,        ///< (operand)
    Cast,           ///< (operand), token
    Conditional,    ///< (condition, then?, else)
    Match,          ///< (subject, List of Arm)
    Isset,          ///< (operand)
    Empty,          ///< (operand)
    Include,        ///< (operand), token: T_EVAL too
    Print,          ///< (operand)
    Throw,          ///< (operand)
    Yield,          ///< (value?, key?)
    YieldFrom,      ///< (operand)
    Piped,          ///< Made by the compiler: the argument that `|>` passes.
    Closure,        ///< As Function.
    ArrowFunction,  ///< As Function; the body is an expression.

    // Statements. An expression is one too.
    Block,        ///< (statement?...)
    Echo,         ///< (value)
    If,           ///< (Branch...)
    While,        ///< (condition, body?)
    DoWhile,      ///< (body?, condition)
    For,          ///< (List?, List?, List?, body?)
    Foreach,      ///< (subject, value, key?, body?), by_reference
    Switch,       ///< (subject, List of Branch)
    Jump,         ///< (depth?), token: T_BREAK or T_CONTINUE
    Return,       ///< (value?)
    Goto,         ///< text
    Label,        ///< text
    Global,       ///< (variable)
    Static,       ///< (value?), text
    Unset,        ///< (place)
    Try,          ///< (body, List of Catch, finally?)
    Declare,      ///< (List of Binding, body?)
    Namespace,    ///< (body?), text
    Use,          ///< (Import...)
    HaltCompiler, ///< value: the offset of the data
    Constants,    ///< (List of Binding, type?, attributes?), modifiers
    Function,     ///< (List of Parameter?, List of Variable?, body?, type?, attributes?, DocComment?), text, modifiers
    Class,        ///< (Name?, List of Name?, List, type?, attributes?, DocComment?), text, token, modifiers

    // Members of classes, beside Constants.
    Method,          ///< As Function.
    Hook,            ///< As Function; the body may be an expression.
    Properties,      ///< (List of Binding, type?, attributes?), modifiers
    EnumCase,        ///< (value?, attributes?, DocComment?), text
    TraitUse,        ///< (List of Name, List?)
    TraitAlias,      ///< (Name?, Identifier, Identifier?), modifiers
    TraitPrecedence, ///< (Name, Identifier, List of Name)

    // Parts of the above. A type is a Name or one of the three kinds here; attributes are a List of Lists of Attribute.
    List,             ///< (item...)
    Name,             ///< text: without a leading `\` or `namespace\`; token: T_STRING or one of T_NAME_*
    Identifier,       ///< text
    DocComment,       ///< text
    Binding,          ///< (value?, DocComment?, List of Hook?), text
    Import,           ///< (Identifier?), text, token: T_CLASS, T_FUNCTION or T_CONST
    Parameter,        ///< (type?, default?, attributes?, DocComment?, List of Hook?), text, modifiers
    Attribute,        ///< (Name, arguments?)
    NamedArgument,    ///< (value), text
    Unpack,           ///< (operand)
    CallableMarker,   ///< The `(...)` of a call.
    ArrayItem,        ///< (value, key?), by_reference
    Branch,           ///< (condition?, body?)
    Arm,              ///< (List of conditions?, value)
    Catch,            ///< (List of Name, Variable?, body)
    NullableType,     ///< (type)
    UnionType,        ///< (type...)
    IntersectionType, ///< (type...)
};

/// The modifier keywords before a declaration.
class ModifierSet {
public:
    bool has(TokenKind keyword) const { return (bits_ & bit(keyword)) != 0; }
    void add(TokenKind keyword) { bits_ |= bit(keyword); }
    bool empty() const { return bits_ == 0; }

private:
    static uint16_t bit(TokenKind keyword) { return static_cast<uint16_t>(1 << (keyword - T_STATIC)); }

    uint16_t bits_ = 0;
};

/// The parts follow the node in memory.
struct Node {
    Kind kind;
    bool parenthesized : 1 = false;
    bool by_reference : 1 = false;
    bool variadic : 1 = false;
    bool yields : 1 = false;
    bool is_folded : 1 = false; ///< For the compiler: its constant parts have been folded.
    TokenKind token = 0;
    ModifierSet modifiers;
    uint16_t height = 0;
    uint32_t line = 0;
    uint32_t end_line = 0; ///< Of functions and classes.
    uint32_t size = 0;
    union {
        std::string_view text{};
        Value value;
    };

    Node** begin() { return reinterpret_cast<Node**>(this + 1); }
    Node** end() { return begin() + size; }
    Node* const* begin() const { return reinterpret_cast<Node* const*>(this + 1); }
    Node* const* end() const { return begin() + size; }
    Node* part(size_t index) const { return begin()[index]; }
    /// The first parts, to be named by a structured binding.
    template <size_t Count> const std::array<Node*, Count>& parts() const {
        return *reinterpret_cast<const std::array<Node*, Count>*>(begin());
    }

    bool is(Kind other) const { return kind == other; }
    bool is_place() const { return kind <= Kind::StaticProperty; }
    bool is_call() const { return kind >= Kind::Call && kind <= Kind::Pipe; }
    bool is_expression() const { return kind < Kind::Block; }
    bool is_variable(std::string_view name) const { return kind == Kind::Variable && text == name; }
    bool is_string() const { return kind == Kind::Literal && value.is_string(); }
    std::string_view string() const { return value.as_string()->view(); }

    /// Turns an expression into its value, which the tree must keep alive.
    void become_literal(Value constant) {
        kind = Kind::Literal;
        size = 0;
        std::construct_at(&value, constant);
    }
};

/// The items of a list that may be absent.
inline std::span<Node* const> items_of(const Node* list) {
    return list ? std::span(list->begin(), list->size) : std::span<Node* const>();
}

inline std::string_view text_of(const Node* node) { return node ? node->text : std::string_view(); }

/// Owns nodes, and the text and values in them.
class Tree {
public:
    /// No node is deeper than this, so recursion over a tree is bounded.
    static constexpr uint32_t max_height = 10'000;

    Node* make(Kind kind, uint32_t line, std::span<Node* const> parts = {});
    Node* make_literal(Value value, uint32_t line);
    Value keep(Owned value);
    Value keep_string(std::string_view text) { return keep(String::make(text)); }
    /// The pieces joined, with a NUL after them.
    std::string_view join(std::initializer_list<std::string_view> pieces);
    std::string_view lower(std::string_view text);

private:
    void* allocate(size_t bytes);

    std::vector<std::unique_ptr<char[]>> chunks_;
    char* free_ = nullptr;
    char* limit_ = nullptr;
    std::vector<Owned> values_;
};

[[noreturn]] void fail_too_deep(uint32_t line);

} // namespace zou::syntax
