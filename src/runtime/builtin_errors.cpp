#include "runtime/builtin_errors.h"

#include "runtime/attempt.h"
#include "runtime/conversions.h"
#include "runtime/error_links.h"
#include "runtime/frame.h"
#include "runtime/include_path.h"
#include "runtime/symbols.h"
#include "runtime/unwinding.h"
#include "value/string.h"

namespace zou {

std::string describe_argument(uint32_t number) {
    const Function* function = request.frame->function;
    std::string text = fmt::format("{}(): Argument #{}", function->qualified_name(), number);
    if (number <= function->fixed_parameter_count()) {
        text += fmt::format(" (${})", function->parameters[number - 1].name->view());
    }
    return text;
}

void detail::throw_for_argument(const char* class_name, uint32_t number, fmt::string_view format,
                                fmt::format_args args) {
    throw_after([&] {
        set_pending_exception(
            make_exception(builtin_class(class_name), describe_argument(number) + ' ' + fmt::vformat(format, args)));
    });
}

void detail::raise_for_function(ErrorLevel level, fmt::string_view format, fmt::format_args args) {
    const std::string inclusion(running_inclusion());
    const bool is_in_call = request.frame && !request.frame->function->is(modifier::top_level);
    const std::string message = fmt::vformat(format, args);
    if (inclusion.empty() && !request.frame) return raise(level, "Unknown: " + message);
    raise_from(level,
               !inclusion.empty() ? inclusion
               : is_in_call       ? request.frame->function->qualified_name()
                                  : "main",
               "", message);
}

void throw_argument_type_error(uint32_t number, std::string_view expected, Value given) {
    throw_argument_as("TypeError", number, "must be of type {}, {} given", expected, value_name(given));
}

uint32_t passed_argument_count() { return request.frame->argument_count(); }

bool has_strict_caller() {
    give_up_any_attempt();
    const Frame* caller = request.frame->caller;
    return caller && caller->function->def && caller->function->is(modifier::strict_types);
}

void refuse_dynamic_call() {
    if (request.frame->call_info & Frame::is_dynamic_call) {
        throw_error("Cannot call {}() dynamically", request.frame->function->name->view());
    }
}

} // namespace zou
