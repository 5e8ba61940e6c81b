// Generators. One allocation holds this state, the object's header and the suspended frame, in that order.
//
// Whoever resumes a generator sets its state to `Running`, its frame's caller and `stack_top`, and calls `resume`.
// The generator's code sets the next state before it returns. With `yield from`, the outermost generator remembers
// the innermost, so that a step costs the same at any depth.
#pragma once

#include "runtime/objects.h"
#include "vm/code.h"

namespace zou {

struct Generator {
    enum class State : uint8_t {
        Suspended, ///< At a `yield`.
        Running,
        Fresh,
        Spreading,  ///< In `yield from` an array or an iterator, with one of its values current.
        Delegating, ///< In `yield from` anything else, or one of those before its first value.
        Finished,
    };

    Value current = Value::null();
    Value key = Value::null();
    /// What `send` brought, until `yield` takes it; otherwise null. Once finished: what was returned, or undef.
    Value sent = Value::null();
    /// The operand of `yield from`, and when that is done its result.
    Value delegate = Value::null();
    Entry resume = nullptr;
    Frame* stack_top = nullptr;
    int64_t largest_int_key = -1;
    Generator* leaf = this;    ///< The innermost generator that this one delegates to, as far as it knows.
    Generator* root = nullptr; ///< The generator whose `leaf` may lead through this one.
    Generator* outer = nullptr;
    ObjectIterator* iterator = nullptr;
    Array::Position position = 0;
    State state = State::Fresh;
    bool has_advanced = false; ///< Past its first `yield`.
    bool is_being_closed = false;

    static constexpr uint32_t frame_flag = 1u << 30; ///< In `Frame::call_info`.
    static constexpr int32_t distance_to_frame();

    static bool owns(const Frame* frame) { return frame->call_info & frame_flag; }
    static Generator& of(Object* object) { return object->native<Generator>(); }
    static Generator& of(Frame* frame) { return of(reinterpret_cast<Object*>(frame) - 1); }
    static Class* klass();
    static const ObjectHandlers handlers;

    Object* object() { return Object::of_native(*this); }
    Frame* frame() { return reinterpret_cast<Frame*>(object() + 1); }
    bool yields_references() { return frame()->function->is(modifier::by_reference); }

    /// Moves a frame that has received its arguments into a new generator, which will start with `resume`.
    static Object* create(Frame* frame, Entry resume) noexcept;
    /// Ends the generator with a result, or undef after an exception, and releases its frame.
    void finish(Value result) noexcept;
    void delegate_to(Value source);

    // These return the generator that holds the current value, or this one if it has finished. They may throw.
    Generator& started();
    Generator& advance();
    Generator& send(Value value);
    Generator& throw_in(Object* exception);
    /// `advance` or `started` for PHP code in `caller`, with a status: null if an exception is pending.
    Generator* try_step(Frame* caller, bool advances) noexcept;

    void rewind();
    /// Throws unless `foreach` may go over it.
    void check_traversable(bool by_reference);
    /// After `resume` left this generator, the outermost, in another state than `Suspended`.
    Generator& settle();

private:
    Generator& find_leaf();
    void run(Generator& generator, Entry entry);
    void run_at(Frame* top, Generator& generator, Entry entry);
    Generator* advance_plainly(Frame* caller);
    void free_finished();
    void as_if_running(Generator& generator, FunctionRef<void()> action);
    void take_result_of_leaf();
    void step_delegate(Generator& generator);
    void end_delegation(Value result);
    void close();
    void abandon();
    void release_frame();
    void visit(ValueVisitor visit);
    void clear();
};

constexpr int32_t Generator::distance_to_frame() { return sizeof(Generator) + sizeof(Object); }

/// The `resume` of a generator that the interpreter suspended.
ZOU_VM_CALL Value resume_in_interpreter(Frame* frame, const Instruction*);

} // namespace zou
