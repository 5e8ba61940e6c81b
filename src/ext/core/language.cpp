// The functions that are nearly part of the language: `exit`, `clone`, and those that look at their caller.
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

namespace zou {

namespace {

void exit_with(Value status) {
    if (status.is_string()) write_output(status.as_string()->view());
    exit_script(status.is_int() ? static_cast<int>(status.as_int()) : request.exit_status);
}

Rc<Object> clone(Object* object, Array* changes) {
    Class* scope = current_scope();
    const Frame* caller = request.frame->caller;
    const bool strict = caller && caller->function->is(modifier::strict_types);
    Rc<Object> copy = clone_object(object, scope);
    if (changes->is_empty()) return copy;
    with_readonly_resets(copy, [&] {
        for (const auto [name, value] : *changes) {
            if (decay(value).is_reference())
                throw_error("Cannot assign by reference when cloning with updated properties");
            write_property(copy, to_string(name.to_value()), value, scope, strict);
        }
    });
    return copy;
}

Frame* calling_function(const char* error) {
    Frame* caller = request.frame->caller;
    if (caller && caller->function->is(modifier::top_level)) throw_new("Error", error);
    refuse_dynamic_call();
    return caller;
}

int64_t func_num_args() {
    return calling_function("func_num_args() must be called from a function context")->argument_count();
}

Owned func_get_arg(int64_t position) {
    if (position < 0) throw_argument_error(1, "must be greater than or equal to 0");
    Frame* caller = calling_function("func_get_arg() cannot be called from the global scope");
    if (position >= caller->argument_count()) {
        throw_argument_error(1,
                             "must be less than the number of the arguments passed to the currently executed function");
    }
    return arguments_of(caller)->get(position);
}

ArrayRc func_get_args() {
    Frame* caller = calling_function("func_get_args() cannot be called from the global scope");
    ArrayRc arguments = arguments_of(caller);
    while (arguments->size() > caller->argument_count()) arguments.pop(); // Named extras are left out.
    return arguments;
}

ArrayRc get_defined_vars() {
    refuse_dynamic_call();
    return variables_of(current_user_frame()).to_array();
}

constexpr BuiltinFunction functions[] = {
    function<clone>("clone(object $object, array $withProperties = []): object"),
    function<exit_with>("exit(string|int $status = 0): never"),
    alias("die", "exit"),
    function<func_num_args>("func_num_args(): int"),
    function<func_get_arg>("func_get_arg(int $position): mixed"),
    function<func_get_args>("func_get_args(): array"),
    function<get_defined_vars>("get_defined_vars(): array"),
};

ZOU_BUILTINS("Core", .functions = functions);

} // namespace

} // namespace zou
