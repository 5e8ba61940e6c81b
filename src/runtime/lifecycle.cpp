#include "runtime/lifecycle.h"

#include "base/sanitizers.h"
#include "base/scope_exit.h"
#include "runtime/callables.h"
#include "runtime/collector.h"
#include "runtime/conversions.h"
#include "runtime/error_state.h"
#include "runtime/exceptions.h"
#include "runtime/exchange.h"
#include "runtime/fiber_lock.h"
#include "runtime/object_store.h"
#include "runtime/objects.h"
#include "runtime/output.h"
#include "runtime/resources.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "value/interrupt.h"

#include <csignal>
#include <list>
#include <sys/time.h>

namespace zou {

namespace {

struct Registration {
    Callable callback;
    ArrayRc arguments;
    bool is_running = false;
};

/// Lists, because a function may register others while it runs.
struct Registrations {
    std::list<Registration> shutdown, tick;
};
constexpr RequestLocal<Registrations> registered;

bool has_time_limit = false;

Rc<Object> take_pending_exception() { return Rc<Object>::adopt(std::exchange(request.exception, nullptr)); }

/// Prints an exception as a fatal error. If the script's own `__toString` is asked, it may throw another.
void print_uncaught(Object* exception, bool asks_script, ErrorLevel level = E_ERROR) {
    const Value file = slot_of(exception, ExceptionSlot::File).deref();
    const Value line = slot_of(exception, ExceptionSlot::Line).deref();
    const Rc<String> path = file.is_string() && file.as_string()->size() ? file.as_string() : "Unknown"_s;
    const SourcePosition position{path->view(), line.is_int() ? static_cast<uint32_t>(line.as_int()) : 0};

    const bool is_parse_error = exception->klass == builtin_class<"ParseError">();
    const bool is_from_compiler = is_parse_error || exception->klass == builtin_class<"CompileError">();
    const Class* describer = asks_script ? exception->klass.get() : exception->klass->ancestors[0];
    const Rc<String> text = to_string(is_from_compiler ? Owned(slot_of(exception, ExceptionSlot::Message))
                                                       : call_method(exception, describer->magic.to_string));
    if (level == E_ERROR) request.exit_status = 255;
    if (is_from_compiler) return report_error(is_parse_error ? E_PARSE : E_COMPILE_ERROR, position, text->view());
    report_error(level, position, fmt::format("Uncaught {}\n  thrown", text->view()));
}

/// The handler is off while it runs. It gets what it throws only by installing itself again.
void give_to_handler(HandlerStack& handlers, Object* exception) {
    const Callable handler = handlers.current.callable;
    handlers.push({});
    call(handler, exception);
    if (!handlers.current.callable) handlers.pop();
}

/// Runs a step of the shutdown, and reports what it throws. False if it was cut short.
template <class Step> bool attempt(Step step) {
    try {
        step();
        check_pending_exception();
        return true;
    } catch (const Unwind&) {
        return report_uncaught_exception();
    }
}

/// The heap is dropped whole, so a count that was never given back would go unseen.
void check_for_leaks() {
    if constexpr (sanitizers::are_on) {
        collect_cycles();
        const size_t table_size = object_store.capacity * sizeof *object_store.entries;
        sanitizers::forbid(object_store.entries, table_size); // It leads to every object.
        sanitizers::check_for_leaks();
        sanitizers::allow(object_store.entries, table_size);
    }
}

} // namespace

void start_runtime_request() {
    request = {};
    apply_settings();
    start_collector();

    restart_time_limit(setting_number("max_execution_time"));
}

bool report_uncaught_exception() {
    bool may_go_on = true;
    int attempts_to_print = 0;
    for (bool may_use_handler = true; request.exception;) {
        request.frame = nullptr;
        const Rc<Object> exception = take_pending_exception();
        HandlerStack& handlers = error_state->exception_handlers;
        may_use_handler = may_use_handler && handlers.current.callable;
        may_go_on = may_go_on && may_use_handler && !exception->is_permanent();
        if (exception->is_permanent() || attempts_to_print > 2) continue;
        try {
            may_use_handler ? give_to_handler(handlers, exception)
                            : print_uncaught(exception, ++attempts_to_print <= 2);
        } catch (const Unwind&) {
            // The next round reports what was thrown.
        }
    }
    // Objects that shutdown functions make after a fatal error get their destructors again.
    if (std::exchange(request.has_failed, false)) abandon_destructors();
    return may_go_on;
}

void warn_of_uncaught_exception() {
    request.frame = nullptr;
    if (request.exception && !is_exit_signal(request.exception))
        attempt([] { print_uncaught(take_pending_exception(), true, E_WARNING); });
    report_uncaught_exception();
}

void abandon_destructors() {
    for (uint32_t id = 1; id < object_store.end; ++id) {
        if (Object* object = object_store.find(id)) object->set_flag(Object::destructor_ran);
    }
}

void run_shutdown_functions() {
    for (const Registration& function : registered->shutdown) {
        if (!attempt([&] { call_with_array(function.callback, function.arguments); })) break;
    }
}

void run_remaining_destructors() {
    // A destructor may make objects that take ids already passed.
    object_store.retires_ids = true;
    for (bool found = true; std::exchange(found, false);) {
        for (uint32_t id = 1; id < object_store.end; ++id) {
            Object* object = object_store.find(id);
            if (!object || !awaits_destruction(object)) continue;
            found = true;
            object_store.first_free = 0;
            if (!attempt([object] { run_destructor(Rc(object)); })) return abandon_destructors();
        }
    }
}

constinit void (*before_closing_resources)() = nullptr;

void close_runtime_request() {
    attempt(end_output_buffers);
    if (before_closing_resources) attempt(std::exchange(before_closing_resources, nullptr));
    attempt(close_all_resources);
    flush_output();
    if (web_exchange) web_exchange->finish();
    restart_time_limit(0);
}

void end_runtime_request() {
    request.has_failed = true; // No PHP code runs from here on.
    check_for_leaks();
    object_store.close();
    clear_request_state();
    object_store.reset();
    heap::reset();
    interrupts.pending = 0;
}

void add_shutdown_function(const Callable& callback, const Array* arguments) {
    registered->shutdown.push_back({callback, const_cast<Array*>(arguments)});
}

void add_tick_function(const Callable& callback, const Array* arguments) {
    registered->tick.push_back({callback, const_cast<Array*>(arguments)});
}

void remove_tick_function(const Callable& callback) {
    std::list<Registration>& functions = registered->tick;
    for (auto function = functions.begin(); function != functions.end(); ++function) {
        if (!is_same_callable(function->callback, callback)) continue;
        if (function->is_running)
            throw_error("Registered tick function cannot be unregistered while it is being executed");
        functions.erase(function);
        return;
    }
}

void run_tick_functions() {
    if (interrupts.dispatch_signals) interrupts.dispatch_signals();
    const FiberLock lock;
    for (Registration& function : registered->tick) {
        if (std::exchange(function.is_running, true)) continue;
        const ScopeExit done([&function] { function.is_running = false; });
        call_with_array(function.callback, function.arguments);
    }
}

void restart_time_limit(int64_t seconds) {
    constexpr int64_t longest = 999'999'999;
    const bool had_time_limit = std::exchange(has_time_limit, seconds > 0 && seconds <= longest);
    if (!has_time_limit && !had_time_limit) return;
    std::signal(SIGPROF, [](int) { interrupts.raise(Interrupt::Timeout); });
    const itimerval timer{.it_value = {.tv_sec = has_time_limit ? seconds : 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

} // namespace zou
