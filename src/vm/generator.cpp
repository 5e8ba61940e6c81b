#include "vm/generator.h"

#include "runtime/executor.h"
#include "runtime/object_store.h"
#include "runtime/pending_frames.h"
#include "runtime/symbols.h"
#include "value/fresh_freeing.h"
#include "vm/handlers.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/unwind.h"

namespace zou {

namespace {

using State = Generator::State;

ZOU_INLINE bool is_generator(const Value& value) {
    return value.is_object() && value.as_object()->klass->handlers == &Generator::handlers;
}

ZOU_VM_CALL Value resume_with_exception(Frame* frame, const Instruction*) {
    [[clang::musttail]] return handle_exception(frame, frame->at);
}

ZOU_INLINE Frame* checked_stack_top() {
    Frame* top = stack_top_above(request.frame);
    if (needs_attention(top)) [[unlikely]]
        check_stack();
    return top;
}

class GeneratorIterator final : public ObjectIterator {
public:
    GeneratorIterator(Object* object, bool by_reference) : object_(object), by_reference_(by_reference) {}

    void rewind() override { generator().rewind(); }
    bool valid() override { return generator().started().state != State::Finished; }
    Owned current() override {
        Value& current = generator().started().current;
        return by_reference_ ? Value(Reference::wrap(current)) : current.deref();
    }
    Owned key() override { return generator().started().key; }
    void next() override { generator().advance(); }
    void visit_values(ValueVisitor visit) override { visit(object_); }

private:
    Generator& generator() { return Generator::of(object_.get()); }

    Rc<Object> object_;
    bool by_reference_;
};

} // namespace

const ObjectHandlers Generator::handlers{
    // Only `create` makes one with a frame.
    .construct_state = [](Object* object) { new (&of(object)) Generator{.state = State::Running}; },
    .destroy_state = [](Object* object) { of(object).clear(); },
    .visit_state = [](Object* object, ValueVisitor visit) { of(object).visit(visit); },
    .clear_state = [](Object* object) { of(object).clear(); },
    .finalize = [](Object* object) { of(object).close(); },
    .iterate = [](Object* object, bool by_reference) -> std::unique_ptr<ObjectIterator> {
        of(object).check_traversable(by_reference);
        return std::make_unique<GeneratorIterator>(object, by_reference);
    },
    .refuses_new = "The \"Generator\" class is reserved for internal use and cannot be manually instantiated",
    .frees_without_frames = true,
};

Class* Generator::klass() { return builtin_class<"Generator">(); }

Object* Generator::create(Frame* frame, Entry resume) noexcept {
    const Function* function = frame->function;
    const Code& code = *function->code;
    Object* object = allocate_object(klass(), code.frame_size / sizeof(Value));
    Generator& generator = *new (&of(object)) Generator{.resume = resume};

    Frame* moved = generator.frame();
    const Context context = frame->context();
    // The generator outlives the call, so it holds the closure or `$this` itself.
    moved->holder = function->is(modifier::closure) ? retained(frame->holder)
                    : context.object()              ? retained(context.object())
                                                    : Value::null();
    moved->function = frame->function;
    moved->raw_context = context;
    moved->at = frame->at;
    moved->call_info = frame->call_info | frame_flag;
    const uint32_t live_slots = code.variable_count + 1 + has_variable_table(function);
    for (uint32_t i = 0; i < live_slots; ++i) moved->slots()[i] = frame->slots()[i];
    return object;
}

void Generator::release_frame() {
    Frame* suspended = frame();
    release_variables(suspended);
    // A closure stays for as long as the generator does.
    if (!suspended->function->is(modifier::closure)) replace(suspended->holder, {});
}

void Generator::finish(Value result) noexcept {
    state = State::Finished;
    object()->set_flag(Object::destructor_ran); // Nothing is left to close.
    replace(sent, Owned::adopt(result));
    request.frame = frame();
    frame()->at = &leaving_frame;
    release_frame();
}

void Generator::delegate_to(Value source) {
    if (is_being_closed) throw_error("Cannot use \"yield from\" in a force-closed generator");
    if (is_generator(source)) {
        Generator& inner = of(source.as_object());
        if (inner.state == State::Finished)
            throw_error("Generator passed to yield from was aborted without proper return and is unable to continue");
        Generator* innermost = &inner;
        while (innermost->state == State::Delegating && is_generator(innermost->delegate))
            innermost = &of(innermost->delegate.as_object());
        if (innermost == this) throw_error("Impossible to yield from the Generator being currently run");
    } else if (instance_of(source, builtin_class<"Traversable">())) {
        std::unique_ptr<ObjectIterator> fresh = make_iterator(source.as_object(), false);
        fresh->rewind();
        iterator = fresh.release();
    } else if (!source.is_array()) {
        throw_error("Can use \"yield from\" only with arrays and Traversables");
    }
    delegate = retained(source);
    position = 0;
    state = State::Delegating;
}

/// Replaces the operand of `yield from` by its result.
void Generator::end_delegation(Value result) {
    state = State::Suspended;
    if (iterator) delete std::exchange(iterator, nullptr);
    if (is_generator(delegate)) {
        // Those that this one led to are out of its root's reach from now on.
        Generator* const owner = root ? root : this;
        for (Generator* inner = &of(delegate.as_object()); inner->root == owner;) {
            inner->root = nullptr;
            if (inner->state != State::Delegating || !is_generator(inner->delegate)) break;
            inner = &of(inner->delegate.as_object());
        }
    }
    replace(delegate, result);
}

/// Runs `generator`, which is this one or its leaf, with its calls from `top` on.
ZOU_INLINE void Generator::run_at(Frame* top, Generator& generator, Entry entry) {
    Frame* caller = request.frame;
    frame()->caller = caller;
    if (&generator != this) generator.frame()->caller = generator.outer->frame();
    generator.stack_top = top;
    generator.state = State::Running;
    entry(generator.frame(), nullptr);
    request.frame = caller;
}

ZOU_INLINE void Generator::run(Generator& generator, Entry entry) { run_at(checked_stack_top(), generator, entry); }

/// Does something on behalf of `generator`, as backtraces show. What that throws stays pending, for the generator.
void Generator::as_if_running(Generator& generator, FunctionRef<void()> action) {
    Frame* caller = std::exchange(request.frame, generator.frame());
    generator.stack_top = stack_top_above(caller);
    frame()->caller = caller;
    try {
        action();
    } catch (Unwind) {
    }
    request.frame = caller;
}

/// Moves a `yield from` over an array or an iterator to its next value, or to its end.
void Generator::step_delegate(Generator& generator) {
    const bool is_first = std::exchange(generator.state, State::Spreading) == State::Delegating;
    if (generator.delegate.is_array()) {
        const Array* array = generator.delegate.as_array();
        const Array::Position found = array->seek(generator.position);
        if (found == array->end_position()) return generator.end_delegation(Value::null());
        generator.position = found + 1;
        replace(generator.current, array->value_at(found));
        return replace(generator.key, array->key_at(found).to_value());
    }
    generator.state = State::Running;
    bool has_value = false;
    as_if_running(generator, [&] {
        if (!is_first) generator.iterator->next();
        if (!generator.iterator->valid()) return;
        replace(generator.current, generator.iterator->current());
        replace(generator.key, generator.iterator->key());
        has_value = true;
    });
    generator.state = State::Spreading;
    if (!has_value) generator.end_delegation(Value::null());
}

/// What releasing the last count of a finished generator comes to.
ZOU_INLINE void Generator::free_finished() {
    object_store.hide(object()->id);
    for (const Value* held : {&frame()->holder, &current, &key}) release(Value(held->tag, held->bits));
    free_object_memory(object());
}

/// Hands the outcome of the finished leaf to the generator that delegated to it, which becomes the leaf.
ZOU_INLINE void Generator::take_result_of_leaf() {
    Generator& finished = *leaf;
    leaf = finished.outer;
    if (finished.sent.is_undef() && !request.exception) {
        as_if_running(*leaf, [] {
            throw_as("ClosedGeneratorException", "Generator yielded from aborted, no return value available");
        });
    }
    finished.root = nullptr;
    leaf->state = State::Suspended;
    const Value result = finished.sent.is_undef() ? Value::null() : finished.sent;
    if (finished.object()->is_shared() || finished.object()->has_flag(Object::weakly_referenced))
        return replace(leaf->delegate, result);
    leaf->delegate = result;
    finished.free_finished();
}

ZOU_INLINE Generator& Generator::find_leaf() {
    if (Generator* other = std::exchange(root, nullptr)) other->leaf = other;
    while (leaf->state == State::Delegating && is_generator(leaf->delegate)) {
        Generator& inner = of(leaf->delegate.as_object());
        if (inner.root && inner.root != this) inner.root->leaf = inner.root;
        inner.leaf = &inner;
        inner.root = this;
        inner.outer = leaf;
        inner.frame()->caller = leaf->frame();
        leaf = &inner;
    }
    return *leaf;
}

Generator& Generator::settle() {
    for (;;) {
        Generator& generator = find_leaf();
        switch (generator.state) {
        case State::Fresh: break;
        case State::Delegating:
            step_delegate(generator);
            if (generator.state == State::Spreading) return generator;
            break;
        case State::Finished:
            if (&generator == this) {
                check_pending_exception();
                return *this;
            }
            take_result_of_leaf();
            break;
        default: return generator;
        }
        run(*leaf, request.exception ? resume_with_exception : leaf->resume);
    }
}

Generator& Generator::started() {
    if (state == State::Suspended) return *this;
    Generator& generator = find_leaf();
    if (generator.state == State::Suspended) return generator;
    if (state == State::Running && !has_advanced) throw_error("Cannot resume an already running generator");
    if (generator.state == State::Finished && &generator != this && !generator.sent.is_undef()) {
        // Another consumer finished the leaf. Its last value stays current until this generator is advanced.
        replace(generator.outer->current, generator.current);
        take_result_of_leaf();
        return *leaf;
    }
    return settle();
}

Generator& Generator::advance() {
    Generator& generator = started();
    has_advanced = true;
    if (generator.state == State::Running) throw_error("Cannot resume an already running generator");
    if (generator.state == State::Finished) return *this;
    if (generator.state == State::Spreading) {
        step_delegate(generator);
        if (generator.state == State::Spreading) return generator;
    }
    generator.has_advanced = true;
    run(generator, request.exception ? resume_with_exception : generator.resume);
    return generator.state == State::Suspended ? generator : settle();
}

/// `advance` for as long as generators only start, yield and return. Null if the first step is no such one.
ZOU_INLINE Generator* Generator::advance_plainly(Frame* caller) {
    Generator* generator = leaf;
    if (root || generator->state != State::Suspended || request.exception) return nullptr;
    Frame* const top = stack_top_above(caller);
    if (needs_attention(top)) return nullptr;
    has_advanced = generator->has_advanced = true;
    for (;;) {
        run_at(top, *generator, generator->resume);
        if (generator->state == State::Suspended) return generator;
        if (root || leaf != generator || request.exception) break;
        if (generator->state == State::Finished) {
            if (generator == this || generator->sent.is_undef()) break;
            take_result_of_leaf();
            if (request.exception) return run(*leaf, resume_with_exception), &settle();
        } else {
            if (generator->state != State::Delegating || !is_generator(generator->delegate)) break;
            Generator& inner = of(generator->delegate.as_object());
            if (inner.state != State::Fresh || inner.root) break;
            inner.root = this;
            inner.outer = generator;
            leaf = &inner;
        }
        generator = leaf;
    }
    return &settle();
}

Generator* Generator::try_step(Frame* caller, bool advances) noexcept {
    request.frame = caller;
    try {
        if (!advances) return &started();
        Generator* generator = advance_plainly(caller);
        return generator ? generator : &advance();
    } catch (Unwind) {
        return nullptr;
    }
}

Generator& Generator::send(Value value) {
    Generator& generator = started();
    // Only a `yield` whose value is used takes it.
    if (generator.state == State::Suspended && generator.frame()->at->opcode == Opcode::YIELD &&
        generator.frame()->at->has_result())
        replace(generator.sent, value);
    return advance();
}

Generator& Generator::throw_in(Object* exception) {
    Generator& generator = started();
    if (generator.state == State::Finished) throw_object(exception);
    if (generator.state == State::Running) {
        set_pending_exception(exception);
        throw_error("Cannot resume an already running generator");
    }
    has_advanced = true;
    set_pending_exception(exception);
    as_if_running(generator, [&] { generator.end_delegation(Value::null()); });
    run(generator, resume_with_exception);
    return settle();
}

void Generator::rewind() {
    started();
    if (has_advanced) throw_as("Exception", "Cannot rewind a generator that was already run");
}

void Generator::check_traversable(bool by_reference) {
    if (state == State::Finished) throw_as("Exception", "Cannot traverse an already closed generator");
    if (by_reference && !yields_references())
        throw_as("Exception",
                 "You can only iterate a generator by-reference if it declared that it yields by-reference");
}

/// Runs the `finally` blocks that the generator is suspended in.
void Generator::close() {
    if (state == State::Finished || state == State::Running) return;
    // A generator that a suspended fiber is running is unwound with that fiber. Nothing runs one that is being
    // freed, and to look would make freeing a chain quadratic.
    if (state == State::Delegating && object()->is_shared() && find_leaf().state == State::Running) return;
    const bool has_started = state != State::Fresh;
    leaf = this;
    end_delegation(Value::null());
    if (!has_started || !is_inside_try_with_finally(frame())) return abandon();

    publish_frames();
    Object* interrupted = std::exchange(request.exception, quiet_exit_signal());
    is_being_closed = true;
    try {
        const FreshFreeing fresh;
        run(*this, resume_with_exception);
    } catch (Unwind) {
        // Out of stack: the fatal error is pending.
    }
    if (request.exception == quiet_exit_signal()) request.exception = nullptr;
    restore_interrupted_exception(interrupted);
}

/// Ends a generator that delegates to nothing, without running any more of it.
void Generator::abandon() {
    state = State::Finished;
    replace(sent, Owned::adopt(Value::undef()));
    abandon_temporaries(frame());
    release_frame();
}

void Generator::clear() {
    if (state == State::Running) return;
    if (state != State::Finished) {
        leaf = this;
        end_delegation(Value::null());
        abandon();
    }
    replace(frame()->holder, {});
    replace(current, {});
    replace(key, {});
    replace(sent, Owned::adopt(Value::undef()));
}

void Generator::visit(ValueVisitor visit) {
    // While it runs, its frame is not up to date, and whoever runs it keeps it alive.
    if (state == State::Running) return;
    for (Value value : {current, key, sent, delegate, frame()->holder}) visit(value);
    if (iterator) iterator->visit_values(visit);
    if (state != State::Finished) visit_suspended_frame(frame(), visit);
}

ZOU_VM_CALL Value resume_in_interpreter(Frame* frame, const Instruction*) {
    const Instruction* at = frame->at;
    Generator& generator = Generator::of(frame);
    if (at->opcode != Opcode::GENERATOR_CREATE) {
        Value& received = at->opcode == Opcode::YIELD ? generator.sent : generator.delegate;
        const Value value(received.tag, received.bits);
        received = Value::null();
        if (at->has_result()) {
            slot_at(frame, at->result) = value;
        } else if (value.is_counted()) {
            request.frame = frame;
            release(value);
        }
    }
    ZOU_GO_TO(at + 1);
}

} // namespace zou
