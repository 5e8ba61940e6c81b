// Compiles the code of one function, of a source's top level, or of a constant expression.
#pragma once

#include "compiler/callee.h"
#include "compiler/emitter.h"
#include "compiler/types.h"

namespace zou::compiler {

/// What a variable is fetched for, in the order of the FETCH_* opcodes.
enum class Fetch : uint8_t { Read, Write, Update, Quiet, Argument, Unset };

/// Where a constant expression stands.
enum class ConstantSite : uint8_t {
    Member,    ///< A property or class constant, where no object may be made.
    Argument,  ///< An attribute's argument, or a global constant.
    Parameter, ///< A default value. Reflection shows its constants by name, so they are not folded.
};

/// The property whose hook is being compiled.
struct HookedProperty {
    std::string_view name;
    const DeclaredType& type;
    std::string_view hook; ///< "get" or "set".
};

/// The binary opcode of an operator token. That of `>` and `>=` wants its operands swapped.
Opcode binary_opcode(TokenKind token);
/// Undef for `(void)`.
Tag target_of_cast(syntax::TokenKind token);

class FunctionCompiler : Emitter {
public:
    static const FunctionDef& compile_top_level(Source& source, Node& statements);

    /// Prepares `def`, which is declared in the code of `outer`.
    FunctionCompiler(FunctionCompiler& outer, FunctionDef& def, std::string_view name, Modifiers modifiers,
                     const HookedProperty* hooked = nullptr);
    /// Compiles a function, method, hook or closure.
    void compile(const Node& declaration);

    Source& source() const { return source_; }
    ConstantValue constant_expression(Node& expression, ConstantSite site);
    /// Fails if `self`, `parent` or `static` surely means nothing here.
    void check_class_fetch(uint32_t fetch) const;
    /// The class that `self` or `parent` surely means here, or nothing.
    std::string_view known_class_name(uint32_t fetch) const;

private:
    /// A statement that `break`, `goto` or `return` must do something to leave.
    struct Scope {
        enum Type : uint8_t { Loop, Switch, Guarded, Finally };

        Type type;
        int32_t outer;
        Operand temporary; ///< The subject of a loop or switch, or what FAST_CALL keeps.
        Jumps breaks;      ///< Of `Guarded`: the FAST_CALLs of its finally block.
        Jumps continues;
    };

    struct Label {
        uint32_t op;
        int32_t scope;
    };

    struct Goto {
        std::string_view label;
        uint32_t jump;
        int32_t scope;
    };

    struct StaticVariable {
        std::string_view name;
        Value initial_value;
        bool captured;
    };

    struct Capture {
        uint32_t binding; ///< As BIND_LEXICAL has it.
        uint32_t line;
    };

    /// `??=` names its target twice but evaluates the parts once: it records them, and then replays them.
    struct Memo {
        std::vector<std::pair<const Node*, Operand>> parts;
        bool replays = false;
    };

    /// The instructions that add the parts of an interpolated string.
    using Rope = std::vector<uint32_t>;

    FunctionCompiler(Source& source, FunctionDef& def, Modifiers modifiers);

    bool is(Modifiers modifier) const { return (def_.modifiers & modifier) != 0; }
    template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... args) const {
        source_.fail_formatted(format, fmt::make_format_args(args...));
    }

    // functions.cpp
    bool is_scope_known() const;
    std::string qualified_name() const;
    void finish();
    uint32_t add_nested(FunctionDef& def);
    void function_declaration(const Node& node, bool is_top_level);
    std::string_view closure_name(uint32_t line);
    Operand closure(const Node& node);
    void bind_captures(const Node& node, const Operand& closure, FunctionCompiler& inner);
    void bind_captured_variables();
    void check_generator_type() const;
    void check_no_discard() const;
    void function_body(Node& body);
    void verify_return_type(Operand* value);
    void final_return(Value value);

    // parameters.cpp
    void signature(const Node& declaration);
    void parameter(const Node& node, uint32_t index, const Node* last_required, ParameterDef& def);
    DeclaredType parameter_type(const Node& node, ConstantValue& default_value);
    void assign_promoted_properties(const Node* parameters);

    // folding.cpp
    void fold(Node& node);
    Value folded(Node& node);
    Value fold_binary(Opcode opcode, Value left, Value right);
    Value fold_unary(TokenKind token, Value operand);
    Value fold_logical(const Node& node);
    Value fold_choice(Node& node);
    Value fold_cast(const Node& node);
    Value fold_array(Node& node);
    Value fold_constant(const ResolvedName& name);
    Value fold_magic_constant(const Node& node);
    Value fold_class_name(const Node& klass);
    Value fold_class_constant(const Node& node);

    // constant_expressions.cpp
    void check_constant_expression(const Node* node, ConstantSite site);
    void check_constant_class(const Node& klass);
    void check_constant_arguments(const Node& arguments, ConstantSite site);

    // expressions.cpp
    Operand expression(Node& node);
    Operand compute(Node& node);
    Operand as_string(const Operand& operand);
    Operand binary(const Node& node);
    Operand unary(TokenKind token, Node& operand_node);
    Operand logical(const Node& node);
    Operand conditional(const Node& node);
    Operand first_or_else(Opcode test, const Operand& first, Node& otherwise);
    Operand cast(TokenKind token, Node& operand_node);
    Operand silence(Node& operand_node);
    Operand instance_of(const Node& node);
    Operand include(const Node& node);
    Operand yield(const Node& node);
    Operand constant(const Node& node);
    Operand class_constant(const Node& node);
    Operand class_name(const Node& node);
    Operand class_reference(Node& node, uint32_t flags = class_fetch::exception);
    Operand array(Node& node);

    // ropes.cpp
    Operand interpolation(const Node& node);
    void warn_about_dollar_braces(const Node& node);
    void add_to_rope(Rope& rope, const Operand& part, uint32_t reserved_op);
    void add_to_rope(Rope& rope, const Operand& part) { add_to_rope(rope, part, emit_jump(Opcode::NOP)); }
    Operand finish_rope(const Rope& rope);
    Operand formatted_rope(const Node& arguments);

    // variables.cpp
    Operand variable(Node& node, Fetch fetch, bool by_reference = false);
    Operand chain_link(Node& node, Fetch fetch, bool by_reference = false);
    void end_chain(size_t first_jump, const Operand& result, NullChain chain);
    Operand plan_fetch(Node& node, Fetch fetch, bool by_reference = false);
    Operand plan(Opcode read_opcode, Fetch fetch, const Operand& op1, const Operand& op2, uint32_t extended = 0);
    void note_implicit_variable(std::string_view name, Fetch fetch);
    Operand plan_variable(Node& node, Fetch fetch);
    Operand plan_by_name(Node& node, Fetch fetch);
    Operand plan_container(Node& node, Fetch fetch, DimPurpose purpose);
    Operand plan_dim(const Node& node, Fetch fetch);
    Operand plan_property(const Node& node, Fetch fetch);
    Operand plan_static_property(const Node& node, Fetch fetch);
    Operand chained_class_reference(Node& node);
    void emit_planned(size_t first);
    Op& fetch_as(Node& place, Fetch fetch);
    Operand separated(const Node& node, const Operand& operand, Fetch fetch);
    Operand fetch_this(Fetch fetch);
    Operand memoized(Node& node);
    Operand isset_or_empty(const Node& node);
    void unset(Node& place);

    // assignments.cpp
    void check_writable(const Node& target) const;
    Operand reference_to(Node& place);
    Operand assign(Node& target, FunctionRef<Operand()> value);
    Operand assignment(const Node& node);
    Operand assigned_value(Node& value, const Node& target);
    Operand store(const Node& target, const Operand& place, const Operand& value, Opcode plain, uint32_t extended = 0);
    Operand bind_reference(Node& target, FunctionRef<Operand()> source, const Node* source_node);
    Operand reference_assignment(const Node& node);
    Operand compound_assignment(const Node& node);
    Operand coalescing_assignment(const Node& node);
    Operand step(const Node& node);
    Operand list_assignment(Node& pattern, Node& value);
    void destructure(const Node& pattern, const Operand& container);
    void assign_element(Node& target, const Operand& element, bool by_reference);

    // calls.cpp
    Operand call(Node& node, Fetch fetch);
    Operand call_with(const Node& node, Node& arguments, Fetch fetch);
    Operand function_call(Node& callee, Node& arguments, uint32_t line, Fetch fetch);
    Operand namespaced_call(std::string_view name, std::string_view global, Node& arguments, uint32_t line,
                            Fetch fetch);
    void start_dynamic_call(const Operand& callee);
    Callee find_function(std::string_view lower_name) const;
    Operand method_name(Node& name);
    Operand method_call(Node& object, Node& name, Node& arguments, bool nullsafe);
    Operand static_call(Node& klass, Node& name, Node& arguments);
    Operand parent_hook_call(const Node& property, std::string_view hook, Node& arguments);
    Operand instantiation(const Node& node);
    Operand pipe(const Node& node, Fetch fetch);
    Operand finish_call(Node& arguments, Callee callee, uint32_t line);
    uint32_t send_arguments(const Node& arguments, Callee callee);
    void send(Node& argument, const Operand& position, Passing passing, uint32_t line);

    // special_calls.cpp
    std::optional<Operand> special_call(std::string_view name, const Node& arguments, Fetch fetch);
    std::optional<Operand> special_call_of_one(std::string_view name, Node& argument, Fetch fetch);
    std::optional<Operand> in_array(const Node& arguments);
    const Node* arguments_of_call_to(const Node& node, std::string_view function);
    void start_user_call(std::string_view on_behalf_of, Node& callback, uint32_t argument_count);
    Operand call_user_func(const Node& arguments);
    Operand call_user_func_array(const Node& arguments);
    bool is_frameless(std::string_view name, const Node& arguments, Fetch fetch) const;
    Operand frameless_call(std::string_view name, const Node& arguments, const Operand& result = {});
    Operand assertion(Node& arguments, const ResolvedName& name, uint32_t line);

    // statements.cpp
    void top_statement(Node* node);
    void statement(Node* node);
    void plain_statement(Node& node);
    void if_statement(const Node& node);
    void global(Node& variable_node);
    void static_variable(const Node& node);
    uint32_t add_static(std::string_view name, Value initial_value, bool captured);
    bool is_first_statement(const Node& node, bool after_empty_ones) const;
    void declare(const Node& node);
    void namespace_statement(const Node& node);
    void global_constants(const Node& node);
    Operand class_declaration(const Node& node, bool is_top_level);

    // loops.cpp
    void loop(const Node* start, Node* condition, const Node* step_list, Node* body, bool tests_first);
    void discard_all(std::span<Node* const> expressions);
    void foreach_statement(const Node& node);

    // switches.cpp
    void switch_statement(const Node& node);
    Opcode choose_switch_opcode(const Node& cases);
    Operand match(const Node& node);
    bool suits_match_table(const Node& arms);
    uint32_t emit_case_test(const Operand& subject, Node& value, const Operand& result, bool strict);

    // jumps.cpp
    int32_t open_scope(Scope::Type type, const Operand& temporary = {});
    void close_scope() { scope_ = scopes_[scope_].outer; }
    void leave_scope(int32_t scope, const Operand& return_value = {});
    void leave_all_scopes(const Operand& return_value = {});
    void break_or_continue(const Node& node);
    void return_statement(Node* value);
    void goto_statement(const Node& node);
    void label(const Node& node);
    void resolve_goto(const Goto& jump);
    void try_statement(const Node& node);
    void catch_clauses(const Node& clauses, uint32_t region);

    FunctionDef& def_;
    /// The function whose source this code is part of: itself, unless it is an initializer.
    const FunctionCompiler* host_ = this;
    std::string_view name_;
    const HookedProperty* hooked_ = nullptr;
    bool surely_has_this_ = false;
    DeclaredType return_type_;
    std::vector<StaticVariable> statics_;
    std::vector<Capture> captures_;
    std::vector<const FunctionDef*> nested_functions_;

    std::vector<Op> planned_; ///< Fetches that wait until all their keys, and the assigned value, are computed.
    Jumps null_jumps_;        ///< Of the `?->` chains being compiled.
    bool assigns_response_header_ = false;
    Memo* memo_ = nullptr;
    Operand piped_; ///< What a `Piped` node stands for.
    bool folds_constants_ = true;
    bool is_in_frameless_choice_ = false;
    bool has_returned_ = false;

    std::vector<Scope> scopes_;
    int32_t scope_ = -1;
    uint32_t try_region_ = ~0u;
    uint32_t last_label_op_ = ~0u;
    std::unordered_map<std::string_view, Label> labels_;
    std::vector<Goto> gotos_;
};

/// Whether `node` is part of a chain that `?->` may cut short.
bool may_short_circuit(const Node& node);
/// Whether `node` is `$GLOBALS[...]`.
bool is_global_by_name(const Node& node);
/// Whether something can be stored in `node`: its root is a variable or a call.
bool is_writable(const Node& node);
/// Whether a destructuring pattern takes a reference. It marks the items on the way to each.
bool takes_references(Node& pattern);
/// Whether the built-in with this lower-case name uses its caller's variables.
bool reaches_variables_by_name(std::string_view function);
/// Whether `arguments` are all positional, with no unpacking.
bool are_plain(const Node& arguments);

} // namespace zou::compiler
