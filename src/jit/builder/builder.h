// Translates instructions to the graph, by running them over an abstract state.
//
// An instruction's common cases become inline code, behind requirements. While the profile has not seen one fail, a
// requirement is a guard that leaves for the interpreter. Once it has, the instruction is translated *carefully*:
// a requirement branches to a call of the full operation, and the two paths meet again. So each translator first
// states all its requirements, and only then changes anything. One that returns false leaves all to that call.
#pragma once

#include "jit/builder/frames.h"
#include "value/array.h"
#include "vm/profile.h"

#include <map>

namespace zou::jit {

/// What lasts from one attempt at building a graph to the next. Loops are first assumed to change nothing.
struct BuildContext {
    bool is_stressed = false;
    bool trusts_profile = true; ///< Whether code that has never run may be left to the interpreter.
    std::map<std::pair<uint64_t, uint32_t>, std::vector<LoopUse>> loops;
};

/// False if it must be tried again, with what `context` has learnt.
bool build_graph(Graph& graph, Compilation& compilation, BuildContext& context);

/// The types that a value can have once `type` has accepted it.
TypeMask possible_types(const Type& type);

class Builder : Frames {
    using Witness = Expectation::Witness;

public:
    Builder(Graph& graph, Compilation& compilation, BuildContext& context)
        : Frames(graph, compilation), context_(context) {}

    bool run();

private:
    /// An operand, with what the profile has seen of it.
    struct Input {
        OperandKind kind;
        Operand operand;
        SeenTypes seen;

        bool is_slot() const { return kind >= OperandKind::Tmp; }
        bool is_used() const { return kind != OperandKind::Unused; }
    };

    /// Where a value can be written: a slot, or else a cell in memory.
    struct Place {
        uint32_t slot = 0;
        Address cell;
    };

    /// The translation of one activation's body.
    struct Body {
        Flow flow;
        uint64_t path; ///< Tells apart the places where a function is inlined.
        uint32_t weight;
        std::vector<std::vector<Edge>> incoming;
        std::map<uint32_t, Edge> loop_headers;
        std::vector<char> is_translated;
        std::vector<Edge> returns;
        bool has_thrown = false; ///< Whether a destructor may have thrown on the way out.
    };

    enum class Passing : uint8_t { Unknown, ByValue, ByReference };

    /// The translation of one instruction.
    struct Step {
        bool is_careful = false;
        bool has_ended = false; ///< Control does not reach the next instruction from the current block.
        std::vector<Edge> slow_paths;
    };

    // builder.cpp
    void start_function();
    void start_in_middle();
    void add_slots_of(const Activation& activation);
    Body translate_body(uint32_t entry, uint64_t path);
    void translate_block(uint32_t number);
    /// Makes `instruction` the current one, which the next nodes are for.
    void move_to(const Instruction* instruction);
    void enter_loop(uint32_t number, uint32_t weight);
    std::span<LoopUse> uses_in_loop(uint32_t number);
    void translate_instruction();
    OpFacts facts(const Instruction* instruction) const { return activation_->code.facts_of(instruction); }
    void use_facts();
    /// For an operand that has been seen with `type` and with others: translates the instruction once for each.
    bool translate_both_ways(Input input, TypeMask type, bool (Builder::*translate)());
    bool translate_common_cases();
    bool has_never_run(const Instruction* instruction) const;
    void go_to(const Instruction* target);
    void go_to_if(Condition condition, const Instruction* target, FunctionRef<void()> on_the_way = [] {});
    void poll(Ref frame);

    // operands.cpp
    const Instruction* at() const { return activation_->at; }
    const Feedback& feedback(const Instruction* instruction) const;
    const Feedback& feedback() const { return feedback(at()); }
    Class* scope() const { return activation_->function->scope; }
    uint32_t slot_of(Operand operand) const { return activation_->slot(operand); }
    Input op1() const { return {at()->op1_kind, at()->op1, feedback().op1}; }
    Input op2() const { return {at()->op2_kind, at()->op2, feedback().op2}; }
    Input data() const { return {at()->data().op1_kind, at()->data().op1, feedback(at() + 1).op1}; }
    void require(Condition condition, const Expectation& expectation, ExitKind kind = ExitKind::WrongGuess);
    /// For a condition whose outcome came with an effect, so that stress must not make it fail.
    void require_truly(Condition condition, const Expectation& expectation);
    Expectation type_in_slot(uint32_t index, TypeMask wanted) const;
    Condition has_type(Ref tag, TypeMask possible, TypeMask wanted);
    Val narrow(const Val& val, TypeMask wanted, ExitKind kind = ExitKind::WrongType);
    void narrow_slot(uint32_t index, TypeMask wanted);
    TypeMask expected(Input input) const;
    TypeMask worth_assuming(Input input, TypeMask allowed = types::mixed) const;
    bool is_in_reference(Input input) const;
    /// Whether the operand has been seen with both types, and never in a reference.
    bool has_had_both(Input input, TypeMask one, TypeMask other) const;
    Val read(Input input, TypeMask wanted);
    Val read(Input input) { return read(input, worth_assuming(input)); }
    bool expects_references()
        const { // References come to data in phases, so in a function that has been surprised they are likely anywhere.
        return step_->is_careful || feedback().type_failures || compilation_.surprises > 1;
    }
    Val dereference(const Val& val);
    Val read_found(const Val& found, TypeMask possible, bool may_be_missing);
    TypeMask expected_result() const;
    SeenTypes seen_in_result() const;
    /// A write that `keeps_type` cannot offend the typed properties that hold a reference.
    std::optional<Place> place_of(Input input, bool keeps_type = false);
    Place place_behind(const Val& holder, Address home, bool keeps_type = false);
    Val content(const Place& place, TypeMask wanted);
    void consume(Input input);
    /// Consumes the operand, and returns its value with a count.
    Val take(Input input, const Val& val);
    void set_result(const Val& val);
    /// Gives the result, and consumes both operands.
    bool finish(const Val& val);
    bool finish(Condition condition) { return finish(typed(types::boolean, boolean(condition))); }
    /// Whether machine code may find this memory, which never changes within a request, otherwise than it is now.
    static bool differs_by_request(const void* address);
    /// Relies on such memory.
    void assume(const void* address, uint8_t width);

    // generic.cpp
    void call_operation();
    void follow_operation(Ref next);

    // arithmetic.cpp
    bool translate_arithmetic();
    Val read_int_in_string(Input input);
    bool translate_step();
    bool translate_update();
    bool translate_cast();
    std::optional<std::pair<TypeMask, TypeMask>> operand_types(Opcode opcode, TypeMask left, TypeMask right) const;
    Val calculate(Opcode opcode, const Val& left, const Val& right);
    bool may_be_negative_dividend(Ref dividend, Ref divisor);
    Ref without_overflow(Ir op, Ref a, Ref b);
    Ref as_float(const Val& number) {
        return number.is(types::floating) ? number.bits : unary(Ir::IntToFloat, number.bits);
    }
    /// `$place op= $operand`, where the new value must have one of the `accepted` types.
    bool update(const Place& place, TypeMask current, Opcode opcode, Input operand, TypeMask accepted);
    TypeMask guess_updated_type();
    bool step(const Place& place, TypeMask current, bool up, bool gives_old_value);

    // conditions.cpp
    bool translate_comparison();
    bool translate_identity();
    bool translate_type_check();
    bool translate_instanceof();
    bool translate_truth();
    bool translate_branch();
    bool translate_coalesce();
    bool translate_table_jump();
    bool translate_assert_check();
    bool translate_finally();
    bool translate_silence();
    Condition truth_of(const Val& val);
    Val read_for_truth(Input input, TypeMask also = 0);
    Condition presence_of(const Val& found);
    Condition is_a(Ref klass, const Class* other);
    void dispatch(Ref number, std::span<const std::pair<int64_t, const Instruction*>> cases,
                  const Instruction* otherwise);

    // strings.cpp
    bool translate_concat();
    bool translate_rope();
    bool translate_echo();
    bool translate_size(Input input, TypeMask type);
    Ref string_size(Ref string);
    Val byte_string(Ref byte);
    Ref byte_in(Ref string);
    void require_joinable(const Val& head, const Val& tail);
    Ref append_to(Ref head, const Val& tail);
    Condition strings_equal(const Val& a, const Val& b);
    Condition compare_strings(Opcode opcode, const Val& a, const Val& b);

    // variables.cpp
    bool translate_assign();
    bool translate_move(uint32_t destination);
    bool translate_free();
    bool translate_unset();
    bool translate_assign_reference();
    bool translate_constant();
    bool translate_defined();
    bool translate_binding();
    bool translate_global();
    bool translate_closure();
    Val constant_in(const Value* cell);
    /// Stores the operand's value, which has been read, where `old` was, and consumes the operand.
    void assign(const Place& place, const Val& old, Input source, const Val& val);
    Val reference_to_variable(Input input);
    std::optional<Val> reference_to(Input input);

    // arrays.cpp
    /// The two forms of a helper that takes an array or its cell, and a key.
    struct KeyedHelper {
        template <class Result, class First>
        KeyedHelper(Result (*for_int)(First, int64_t) noexcept, Result (*for_string)(First, String*) noexcept)
            : by_int(reinterpret_cast<intptr_t>(for_int)), by_string(reinterpret_cast<intptr_t>(for_string)) {}

        intptr_t by_int, by_string;
    };
    static Address list_element(Ref list, Ref index) {
        return {list, sizeof(Array), index, std::countr_zero(sizeof(Value))};
    }
    TypeMask key_type(Input key) const;
    SeenTypes layouts_of(Input input, const Val& array) const;
    Ref layout_of(const Val& array);
    Condition is_list(const Val& array);
    Condition is_map(const Val& array);
    Condition is_packed(const Val& array);
    Condition is_shared(const Val& counted);
    Ref size_of(const Val& array);
    Val packed_element(const Val& array, Ref index);
    Ref call_by_key(const KeyedHelper& helper, Ref first, const Val& key);
    void probe_for_name(const Val& array, Input container, Ref key, Join& missed, bool may_be_missing,
                        FunctionRef<void(Ref cell)> on_found);
    void probe_table(const Val& array, SeenTypes layouts, Ref key, Join& missed, bool may_be_missing,
                     FunctionRef<void(Ref cell)> on_found);
    Ref earlier_look_up(Ref array, const Val& key) const;
    Ref find_cell(const Val& array, Input container, const Val& key, bool may_be_missing);
    Val find_element(const Val& array, Input container, const Val& key, bool may_be_missing);
    std::pair<Val, Address> prepare_array(const Place& place);
    Ref claim_index(const Val& list, const std::optional<Val>& index, Join& unusual);
    Address element_for_write(const Place& place, const std::optional<Val>& key, bool adds);
    void put_element(const Place& place, const std::optional<Val>& index, const Val& value);
    void note_array_written(const Place& place, Ref array);
    Ref new_array(uint32_t capacity, const Array* shape);

    // elements.cpp
    bool translate_element_read();
    bool translate_element_test(Input container, Input key, bool counts_null);
    bool translate_isset_element() { return translate_element_test(op1(), op2(), false); }
    bool translate_element_write();
    bool translate_element_unset();
    bool translate_array_literal();
    bool translate_in_array();

    // members.cpp
    struct PropertySlot {
        Address cell;
        const Property* property; ///< Null if that depends on the class.
        Ref accepted;             ///< As in `MemberCache`.
        Ref cache = 0;            ///< That cache, if the property depends on the class.
    };
    bool translate_property_read();
    bool sees_declared_property() const;
    bool translate_any_property_read();
    bool translate_property_write();
    bool translate_clone();
    bool translate_class_name();
    bool translate_static_property();
    const Value* cell_of_class_constant(const Instruction* fetch);
    bool translate_class_constant();
    Val self();
    bool is_in_method() const;
    std::optional<Val> read_object(Input input);
    Ref class_of(const Val& object);
    Val require_class(const Val& object, Class* klass);
    Class* known_class(OperandKind kind, Operand operand, bool may_be_undeclared = false);
    Ref late_static();
    Ref look_up_member(const Val& object);
    std::optional<PropertySlot> find_property(Val object, bool for_writing);
    bool require_type(const Type& type, const Val& val);
    Condition is_accepted(const PropertySlot& slot, const Val& value);
    bool change_property(const PropertySlot& slot, Opcode opcode, Opcode first_step);

    // loops.cpp
    bool translate_reset();
    bool translate_fetch();
    bool translate_loop_end();
    void fetch_from_array();
    void fetch_from_generator();
    Val read_element_value(const Val& element);
    void deliver_element(const Val& element, const Val& key, Ref position);
    void deliver(const Val& value, const Val& key, Ref next_position);

    // calls.cpp
    bool translate_init_function();
    void require_namespaced_binding(Function* function);
    bool translate_init_method();
    Ref look_up_method(Val& object);
    Ref look_up_named_method(const Val& object, Ref name);
    bool translate_init_static();
    bool translate_init_dynamic();
    bool translate_init_named();
    bool translate_init_pair();
    bool translate_init_invokable();
    bool translate_new();
    Ref allocate_object(Class* klass, heap::SizeClass size_class, Join& exhausted);
    Ref new_plain_object(Class* klass);
    bool translate_send();
    bool translate_argument_fetch(bool (Builder::*by_value)(), bool (Builder::*by_reference)());
    bool translate_unpack();
    bool translate_call();
    bool translate_spread_call();
    bool translate_frameless_call();
    uint32_t callee_slot() const { return slot_of(at()->callee); }
    Function* known_callee() const;
    Condition sends_reference();
    void require_plain_callee(Ref function);
    void start_call(Ref function, const Val& context);
    void call_known(Function* function);
    uint32_t frame_on_stack(uint32_t argument_count);
    void call_frame(uint32_t callee, Function* function, uint32_t call_info, bool spreads = false);
    void drop_needless_holder();
    void keep_holder_at_hand(uint32_t callee);
    void end_call();

    // functions.cpp
    bool translate_receive();
    std::optional<Val> default_argument();
    bool translate_receive_rest();
    bool translate_argument_count();
    bool translate_verify_return();
    bool translate_return();
    bool is_worth_inlining(const Function* function) const;
    void inline_call(Function* function);
    void leave_with(const Val& result);
    void release_variables();

    // generators.cpp
    bool translate_generator_create();
    bool translate_yield();
    bool translate_yield_from();
    bool translate_generator_method(const Function* method);
    Address generator_field(size_t offset);
    Ref new_generator(Ref resume);
    void finish_generator(const Val& result);
    Ref resume_generator(Ref object, Ref caller, Ref top, Ref advances, const std::optional<Val>& sent,
                         FunctionRef<void(Ref leaf)> after_detour);
    void suspend(BlockId resumption, const Val& result);
    void suspend_at_yield();

    // intrinsics.cpp
    bool translate_as_builtin(std::string_view name);
    /// The result of a built-in function that is done inline. It may add requirements, but consumes nothing.
    std::optional<Val> translate_intrinsic(std::string_view name, std::span<const Input> arguments);
    /// Likewise, or else that of an attempt of it.
    std::optional<Val> translate_without_frame(Function* function, std::span<const Input> arguments);
    std::optional<Val> attempt(Function* function, std::span<const Input> arguments);

    BuildContext& context_;
    Body* body_ = nullptr;
    Step* step_ = nullptr;
    uint32_t inlined_instructions_ = 0;
    Ref entry_poll_ = 0;
    bool makes_calls_ = false;
    bool is_complete_ = true;
    std::map<uint32_t, Passing> passing_; ///< By callee's slot: what the last CHECK_FUNC_ARG found.
};

} // namespace zou::jit
