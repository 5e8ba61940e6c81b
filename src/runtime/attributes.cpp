#include "runtime/attributes.h"

#include "runtime/callables.h"
#include "runtime/closure.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"

namespace zou {

namespace {

/// Runs the attribute's constructor, which checks the arguments. Null if there are none.
Rc<Object> construct(const AttributeDef* attribute, Class* scope) {
    if (!attribute || attribute->arguments.empty()) return nullptr;
    ArrayRc arguments;
    for (const AttributeDef::Argument& argument : attribute->arguments) {
        Owned value = evaluate(argument.value, scope);
        if (argument.name.empty()) {
            arguments.append(std::move(value));
        } else {
            arguments.set(intern(argument.name), std::move(value));
        }
    }
    Rc<Object> object = instantiate(builtin_class(attribute->name));
    call_with_array({object->klass->magic.constructor, object.get(), object}, arguments);
    return object;
}

/// `lead` and the text in a slot of the attribute's object; nothing if there is no text.
std::string detail_in(Object* attribute, uint32_t slot, std::string_view lead) {
    const Value text = attribute ? attribute->slots()[slot] : Value();
    return text.is_string() && text.as_string()->size() ? std::string(lead).append(text.as_string()->view()) : "";
}

constexpr uint32_t message_slot = 0, since_slot = 1;

std::string describe_call(const Function* function, Value holder) {
    if (!function->scope) return function->qualified_name() + "()";
    return fmt::format("{}::{}()", function->scope->display_name(), called_name(function, holder)->view());
}

/// A trampoline has those of its magic method.
const Attributes& attributes_of(const Function* function) {
    if (!function->is(modifier::trampoline)) return function->def->attributes;
    const MagicMethods& magic = function->scope->magic;
    return (function->is(modifier::is_static) ? magic.call_static : magic.call)->def->attributes;
}

} // namespace

const AttributeDef* find_attribute(const Attributes& attributes, std::string_view name) {
    for (const AttributeDef& attribute : attributes) {
        if (equals_ignoring_case(attribute.name, name)) return &attribute;
    }
    return nullptr;
}

void report_deprecation(std::string_view subject, const Attributes& attributes, Class* scope) {
    const Rc<Object> details = construct(find_attribute(attributes, "Deprecated"), scope);
    raise(E_USER_DEPRECATED, fmt::format("{} is deprecated{}{}", subject, detail_in(details, since_slot, " since "),
                                         detail_in(details, message_slot, ", ")));
}

void report_deprecation(std::string_view subject, const BuiltinDeprecation& details) {
    deprecated("{} is deprecated{}{}{}{}", subject, details.since ? " since " : "", details.since ? details.since : "",
               details.message ? ", " : "", details.message ? details.message : "");
}

void report_deprecated_call(Function* function, Value holder) {
    const std::string subject = (function->scope ? "Method " : "Function ") + describe_call(function, holder);
    if (function->entry == enter_invoke_method) function = holder.as_object()->native<Closure>().function;
    if (function->builtin) return report_deprecation(subject, function->builtin->deprecation);
    report_deprecation(subject, attributes_of(function), function->scope);
}

void report_discarded_result(Function* function, Value holder) {
    const Rc<Object> details =
        function->builtin ? nullptr : construct(find_attribute(attributes_of(function), "NoDiscard"), function->scope);
    raise(function->builtin ? E_WARNING : E_USER_WARNING,
          fmt::format(
              "The return value of {} {} should either be used or intentionally ignored by casting it as (void){}",
              function->scope ? "method" : "function", describe_call(function, holder),
              function->builtin ? ", " + reason_not_to_discard(function) : detail_in(details, message_slot, ", ")));
}

std::string reason_not_to_discard(const Function* builtin) {
    return fmt::format("as {}() does not modify the object itself", builtin->qualified_name());
}

} // namespace zou
