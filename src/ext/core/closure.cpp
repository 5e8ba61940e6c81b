// The class Closure.
#include "runtime/closure.h"

#include "ext/core/calls.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

Closure& state_of(Object* closure) { return closure->native<Closure>(); }
std::span<Value> variables_in(Object* closure) { return {closure->slots(), state_of(closure).slot_count}; }

void clear(Object* closure) {
    Object* self = std::exchange(state_of(closure).context, {}).object();
    for (Value& variable : variables_in(closure)) replace(variable, Value::undef());
    if (self) release(self);
}

void visit_values(Object* closure, ValueVisitor visit) {
    for (const Value& variable : variables_in(closure)) visit(variable);
    if (Object* self = state_of(closure).context.object()) visit(self);
}

int compare_closures(Object* left, Object* right) {
    return is_same_callable(callable_of_closure(left), callable_of_closure(right)) ? 0 : 1;
}

ArrayRc static_variables(Object* closure) {
    Function* function = state_of(closure).function;
    ArrayRc variables;
    if (!function->def) return variables;
    const std::span<Value> cells =
        function->is(modifier::closure) ? variables_in(closure) : static_variables_of(function);
    for (size_t i = 0; i < cells.size(); ++i) {
        const StaticDef& variable = function->def->statics[i];
        if (cells[i].is_undef() && variable.captured) continue;
        const Value value = cells[i].is_undef() ? variable.initial_value.to_value() : decay(cells[i]);
        variables.set(Key::verbatim(intern(variable.name)), value.is_undef() ? Value() : value);
    }
    return variables;
}

ArrayRc debug_view(Object* closure) {
    const Function* function = state_of(closure).function;
    ArrayRc view;
    if (function->is(modifier::closure)) {
        view.set("name"_s, function->name);
        view.set("file"_s, intern(function->def->unit->path));
        view.set("line"_s, function->def->line_start);
    } else {
        view.set("function"_s, callable_name(closure));
    }
    if (ArrayRc variables = static_variables(closure); !variables->is_empty())
        view.set("static"_s, std::move(variables));
    if (Object* self = state_of(closure).context.object()) view.set("this"_s, self);
    ArrayRc parameters;
    for (const Parameter& parameter : function->parameters) {
        const bool is_required = parameters->size() < function->required_parameters;
        parameters.set(String::concat(parameter.is(modifier::by_reference) ? "&$" : "$", parameter.name->view()),
                       is_required ? "<required>"_s : "<optional>"_s);
    }
    if (!parameters->is_empty()) view.set("parameter"_s, std::move(parameters));
    return view;
}

/// Why the closure cannot have this `$this` and scope; empty if it can.
std::string objection_to_binding(const Closure& closure, const Object* self, const Class* scope) {
    const Function* function = closure.function;
    const bool is_named = !function->is(modifier::closure), is_method = is_named && function->scope;
    if (self && function->is(modifier::is_static)) return "Cannot bind an instance to a static closure";
    if (self && is_method && !self->klass->is_a(function->scope)) {
        return fmt::format("Cannot bind method {}() to object of class {}", function->qualified_name(),
                           self->klass->display_name());
    }
    if (!self && is_method && !function->is(modifier::is_static)) return "Cannot unbind $this of method";
    if (!self && !is_named && closure.context.object() && function->is(modifier::uses_this)) {
        return "Cannot unbind $this of closure using $this";
    }
    if (scope == function->scope) return {};
    if (scope && scope->builtin)
        return fmt::format("Cannot bind closure to scope of internal class {}", scope->display_name());
    if (is_named)
        return fmt::format("Cannot rebind scope of closure created from {}", is_method ? "method" : "function");
    return {};
}

/// Null, with a warning, if that is not allowed.
Rc<Object> rebind(Object* closure, Object* self, Class* scope) {
    if (const std::string objection = objection_to_binding(state_of(closure), self, scope); !objection.empty()) {
        warning("{}, this will be an error in PHP 9", objection);
        return nullptr;
    }
    Function* function = state_of(closure).function;
    if (function->is(modifier::closure)) {
        if (self && !scope) scope = closure->klass; // `$this` needs some scope.
        if (scope != function->scope) function = Function::shared(*function->def, scope);
    }
    return rebind_closure(closure, function, self ? Context(self) : Context(scope));
}

Rc<Object> bind(Object* closure, Object* self, Value new_scope) {
    Class* scope = new_scope.is_object() ? new_scope.as_object()->klass.get() : nullptr;
    if (new_scope.is_string()) {
        const std::string_view name = new_scope.as_string()->view();
        scope = name == "static" ? state_of(closure).function->scope : find_or_autoload_class(name);
        if (!scope && name != "static") return warning("Class \"{}\" not found", name), nullptr;
    }
    return rebind(closure, self, scope);
}

Owned call_on(Object* closure, Object* self, ArgumentsWithNames arguments) {
    const Rc<Object> bound = rebind(closure, self, self->klass);
    if (!bound) return {};
    // The call shares the closure's static variables.
    const Function* function = state_of(closure).function;
    for (size_t i = 0; function->is(modifier::closure) && i < variables_in(closure).size(); ++i) {
        if (closure->slots()[i].is_reference()) replace(bound->slots()[i], closure->slots()[i]);
    }
    return call_forwarding(callable_of_closure(bound), arguments);
}

Owned invoke(Object* closure, ArgumentsWithNames arguments) {
    return call_forwarding(callable_of_closure(closure), arguments);
}

Rc<Object> from_callable(Value callback) {
    std::string error;
    const Callable callable = resolve_callback(callback, &error);
    if (!callable) throw_type_error("Failed to create closure from callable: {}", error);
    return make_closure(callable);
}

Value get_current() {
    const Frame* caller = request.frame->caller;
    if (!caller || !caller->function->is(modifier::closure)) throw_error("Current function is not a closure");
    return caller->holder;
}

constexpr const char* refusal = "Instantiation of class Closure is not allowed";
void refuse_construction(Object*) { throw_new("Error", refusal); }

constexpr BuiltinFunction methods[] = {
    method<refuse_construction>("private __construct()"),
    function<bind>(
        "static bind(Closure $closure, ?object $newThis, object|string|null $newScope = \"static\"): ?Closure"),
    method<bind>("bindTo(?object $newThis, object|string|null $newScope = \"static\"): ?Closure"),
    method<call_on>("call(object $newThis, mixed ...$args): mixed"),
    function<from_callable>("static fromCallable(#[Unchecked] callable $callback): Closure"),
    function<get_current>("static getCurrent(): Closure"),
    method<invoke>("__invoke(...$args)"),
};

constexpr ObjectHandlers handlers{
    .construct_state = [](Object* closure) { state_of(closure) = {}; },
    .destroy_state = clear,
    .visit_state = visit_values,
    .clear_state = clear,
    .compare = compare_closures,
    .properties_view = debug_view,
    .refuses_new = refusal,
    .frees_without_frames = true,
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Closure")
        .with(methods)
        .with_state<Closure>(handlers)
        .with(modifier::forbids_dynamic_properties | modifier::not_serializable),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
