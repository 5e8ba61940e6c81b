#include "runtime/exceptions.h"

#include "runtime/attempt.h"
#include "runtime/executor.h"
#include "runtime/settings.h"
#include "runtime/slot_marks.h"
#include "runtime/symbols.h"
#include "runtime/unwinding.h"

namespace zou {

namespace {

/// `path` is permanent. Exceptions come in runs from one file.
String* interned_path(std::string_view path) {
    static constinit const char* last_path = nullptr;
    static constinit String* last_result = nullptr;
    if (path.data() != last_path) last_result = intern(path);
    last_path = path.data();
    return last_result;
}

/// The signals that unwind a script or a fiber are no exceptions, and have no properties.
bool is_signal(const Object* thrown) { return thrown->is_permanent(); }

} // namespace

void record_origin(Object* exception) {
    const Frame* frame = current_user_frame();
    const SourcePosition position = frame ? position_of(frame) : SourcePosition{"[no active file]", 0};
    replace(slot_of(exception, ExceptionSlot::File), interned_path(position.file));
    replace(slot_of(exception, ExceptionSlot::Line), position.line);
    Value& trace = slot_of(exception, ExceptionSlot::Trace);
    replace(trace, capture_backtrace(!settings.exception_ignore_args));
    trace.spare = slot_mark::compact_trace;
}

Value trace_of(Object* exception) {
    Value& trace = slot_of(exception, ExceptionSlot::Trace);
    if (std::exchange(trace.spare, 0) & slot_mark::compact_trace) replace(trace, expand_backtrace(trace.as_array()));
    return trace.deref();
}

Object* previous_of(Object* exception) {
    const Value previous = slot_of(exception, ExceptionSlot::Previous).deref();
    return previous.is_object() ? previous.as_object() : nullptr;
}

Rc<Object> make_exception(Class* klass, std::string_view message, int64_t code) {
    give_up_any_attempt();
    Rc<Object> exception = instantiate(klass);
    if (!message.empty()) replace(slot_of(exception, ExceptionSlot::Message), String::make(message));
    if (code) replace(slot_of(exception, ExceptionSlot::Code), code);
    return exception;
}

void chain_exception(Object* exception, Rc<Object> previous) noexcept {
    if (!previous || is_signal(exception) || is_signal(previous)) return;
    if (!exception->is_shared() && !previous_of(exception) && exception != previous) { // It is in no chain.
        return replace(slot_of(exception, ExceptionSlot::Previous).deref_cell(), std::move(previous));
    }
    // Marking the other chain finds a shared link in linear time, and ends on a chain that is a cycle already.
    Object* link = previous;
    for (; link && !link->has_flag(Object::in_chain); link = previous_of(link)) link->set_flag(Object::in_chain);
    Object* last = exception;
    for (; !last->has_flag(Object::in_chain) && previous_of(last); last = previous_of(last)) {
        last->set_flag(Object::in_chain);
    }
    const bool would_make_cycle = last->has_flag(Object::in_chain);
    for (Object* start : {previous.get(), exception}) {
        for (link = start; link && link->has_flag(Object::in_chain); link = previous_of(link)) {
            link->clear_flag(Object::in_chain);
        }
    }
    if (!would_make_cycle) replace(slot_of(last, ExceptionSlot::Previous).deref_cell(), std::move(previous));
}

void set_pending_exception(Rc<Object> exception) noexcept {
    if (is_exit_signal(request.exception)) return;
    Rc<Object> earlier = Rc<Object>::adopt(std::exchange(request.exception, exception.leak()));
    chain_exception(request.exception, std::move(earlier));
}

void throw_object(Rc<Object> exception) {
    set_pending_exception(std::move(exception));
    throw Unwind{};
}

void throw_new(std::string_view builtin_class_name, std::string_view message, int64_t code) {
    throw_after([&] { set_pending_exception(make_exception(builtin_class(builtin_class_name), message, code)); });
}

} // namespace zou
