// PHP's callable values: closures, invokable objects, names, and pairs of a class or object and a method.
#include "runtime/callables.h"

#include "base/ascii.h"
#include "runtime/closure.h"
#include "runtime/conversions.h"
#include "runtime/incomplete_class.h"
#include "runtime/methods.h"
#include "runtime/name_lookup.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "runtime/visibility.h"

namespace zou {

namespace {

/// The two parts of "Class::method"; the first is null if there is no "::".
struct MethodName {
    std::string_view klass, method;

    explicit MethodName(std::string_view text) : method(text) {
        const size_t colon = text.rfind(':');
        if (colon == std::string_view::npos || colon == 0 || text[colon - 1] != ':') return;
        klass = text.substr(0, colon - 1);
        method = text.substr(colon + 1);
    }
    bool has_class() const { return klass.data() != nullptr; }
};

Callable invocation_of(Object* object) {
    if (object->klass == builtin_class<"Closure">()) return callable_of_closure(object);
    Function* invoke = object->klass->magic.invoke;
    return invoke ? bind_method(invoke, invoke->name, object) : Callable();
}

Callable resolve_static_call(std::string_view class_name, String* name) {
    Class* klass = require_class(class_name);
    const Frame* frame = current_user_frame();
    Function* method = resolve_static_method(klass, name, current_scope(), frame ? frame->context().object() : nullptr);
    if (!method->is(modifier::is_static)) {
        throw_error("Non-static method {}::{}() cannot be called statically", method->scope->display_name(),
                    (method->is(modifier::trampoline) ? name : method->name)->view());
    }
    return bind_method(method, name, klass);
}

Callable resolve_pair_call(const Array* pair) {
    if (pair->size() != 2) throw_error("Array callback must have exactly two elements");
    const Owned target = pair->get(0), name = pair->get(1);
    if (target.is_undef() || name.is_undef()) throw_error("Array callback has to contain indices 0 and 1");
    if (!target.is_string() && !target.is_object()) {
        throw_error("First array member is not a valid class name or object");
    }
    if (!name.is_string()) throw_error("Second array member is not a valid method");
    if (target.is_string()) return resolve_static_call(target.as_string()->view(), name.as_string());
    Object* object = target.as_object();
    if (is_incomplete(object)) refuse_incomplete(object, "call a method");
    return bind_method(resolve_method(object->klass, name.as_string(), current_scope()), name.as_string(), object);
}

/// Resolves the callbacks that name a method, as seen from the innermost PHP code.
class CallbackResolver {
public:
    explicit CallbackResolver(std::string* error) : error_(error) {
        if (const Frame* frame = current_user_frame()) {
            scope_ = frame->function->scope;
            caller_ = frame->context();
        }
    }

    Callable resolve_pair(const Array* pair) {
        if (pair->size() != 2) return fail("array callback must have exactly two members");
        const Owned target = pair->get(0), name = pair->get(1);
        if (target.is_undef() || name.is_undef()) return fail("array callback has to contain indices 0 and 1");
        if (!target.is_string() && !target.is_object()) {
            return fail("first array member is not a valid class name or object");
        }
        if (!name.is_string()) return fail("second array member is not a valid method");
        if (target.is_object()) {
            object_ = target.as_object();
            klass_ = late_static_ = object_->klass;
        } else if (!select_class(target.as_string()->view(), scope_, true)) {
            return {};
        }
        return resolve_name(name.as_string());
    }

    Callable resolve_name(String* text) {
        const MethodName name(text->view());
        if (!name.has_class()) {
            if (klass_) return select_method(text);
            return fail("function \"{}\" not found or invalid function name", text->data());
        }
        if (name.klass.empty()) return fail("invalid function name");
        Class* outer = klass_;
        if (!select_class(name.klass, outer ? outer : scope_, !outer)) return {};
        if (outer && !outer->is_a(klass_)) {
            return fail("class {} is not a subclass of {}", outer->display_name(), klass_->display_name());
        }
        if (outer) {
            deprecated("Callables of the form [\"{}\", \"{}\"] are deprecated", outer->display_name(), text->view());
        }
        return select_method(String::make(name.method));
    }

private:
    template <class... A> Callable fail(fmt::format_string<A...> format, A&&... args) {
        if (error_) *error_ = fmt::vformat(format, fmt::make_format_args(args...));
        return {};
    }

    bool select_class(std::string_view name, Class* scope, bool reports_keyword) {
        for (const std::string_view keyword : {"self", "parent", "static"}) {
            if (equals_ignoring_case(name, keyword)) return select_relative_class(keyword, scope, reports_keyword);
        }
        klass_ = find_or_autoload_class(name);
        if (!klass_) return fail("class \"{}\" not found", name), false;
        Object* self = caller_.object();
        if (!object_ && self && scope_ && self->klass->is_a(scope_) && scope_->is_a(klass_)) object_ = self;
        late_static_ = object_ ? object_->klass.get() : klass_;
        names_class_ = true;
        return true;
    }

    bool select_relative_class(std::string_view keyword, Class* scope, bool reports_keyword) {
        Class* called = caller_.late_static();
        klass_ = keyword == "static" ? called : scope;
        if (!klass_) return fail("cannot access \"{}\" when no class scope is active", keyword), false;
        if (keyword == "parent") klass_ = klass_->parent;
        if (!klass_) return fail("cannot access \"parent\" when current class scope has no parent"), false;
        if (reports_keyword) deprecated("Use of \"{}\" in callables is deprecated", keyword);
        late_static_ = called && called->is_a(klass_) ? called : klass_;
        if (!object_) object_ = caller_.object();
        names_class_ = keyword != "self";
        return true;
    }

    Callable select_method(String* name) {
        if (object_ && is_incomplete(object_)) refuse_incomplete(object_, "call a method");
        Function* method = names_class_ ? klass_->find_method(name) : find_method_from(klass_, name, scope_);
        if (!method || !can_call(method, scope_)) {
            Function* trampoline = object_ ? instance_trampoline(klass_) : nullptr;
            if (!trampoline && (!object_ || names_class_))
                trampoline = static_call_trampoline(klass_, caller_.object());
            if (trampoline && !trampoline->is(modifier::is_static) && !object_) object_ = caller_.object();
            if (trampoline) method = trampoline;
        }
        const std::string_view owner = klass_->display_name();
        if (!method) return fail("class {} does not have a method \"{}\"", owner, name->data());
        if (method->is(modifier::is_abstract)) {
            return fail("cannot call abstract method {}::{}()", owner, method->name->view());
        }
        if (!object_ && !method->is(modifier::is_static)) {
            return fail("non-static method {}::{}() cannot be called statically", owner, name->view());
        }
        if (!can_call(method, scope_)) {
            return fail("cannot access {} method {}::{}()", visibility_name(method->modifiers), owner, name->view());
        }
        return bind_method(method, name, object_ ? Context(object_) : Context(late_static_));
    }

    std::string* error_;
    Class* scope_ = nullptr;
    Context caller_;

    Class* klass_ = nullptr; ///< Where the method is looked for.
    Class* late_static_ = nullptr;
    Object* object_ = nullptr;
    bool names_class_ = false; ///< The class is spelled out, so the scope's own private methods take no precedence.
};

} // namespace

String* called_name(const Function* function, Value holder) {
    if (!function->is(modifier::trampoline) || !holder.is_counted()) return function->name;
    return (holder.is_array() ? holder.as_array()->get(0) : holder.as_object()->slots()[0]).as_string();
}

Callable resolve_dynamic_call(Value value) {
    value = value.deref();
    if (value.is_object()) {
        Callable callable = invocation_of(value.as_object());
        if (!callable) throw_error("Object of type {} is not callable", type_name(value));
        return callable;
    }
    if (value.is_array()) return resolve_pair_call(value.as_array());
    if (!value.is_string()) throw_error("Value of type {} is not callable", type_name(value));
    const Rc<String> text = value.as_string();
    if (Function* function = function_named(text)) return {function};
    const MethodName name(text->view());
    if (!name.has_class()) throw_error("Call to undefined function {}()", text->data());
    return resolve_static_call(name.klass, String::make(name.method));
}

Callable resolve_callback(Value value, std::string* error) {
    value = value.deref();
    if (value.is_object()) {
        if (Callable callable = invocation_of(value.as_object())) return callable;
    } else if (value.is_string()) {
        if (Function* function = function_named(value.as_string())) return {function};
        return CallbackResolver(error).resolve_name(Rc(value.as_string()));
    } else if (value.is_array()) {
        return CallbackResolver(error).resolve_pair(value.as_array());
    }
    if (error) *error = "no array or string given";
    return {};
}

Rc<String> callable_name(Value value) {
    value = value.deref();
    if (instance_of(value, builtin_class<"Closure">())) {
        const Callable callable = callable_of_closure(value.as_object());
        const Function* function = callable.function;
        const String* name = called_name(function, value);
        if (function->is(modifier::closure) || !function->scope) return function->name;
        return String::make(fmt::format("{}::{}", function->scope->name->view(), name->view()));
    }
    if (value.is_object()) return String::concat(value.as_object()->klass->name->view(), "::__invoke");
    if (!value.is_array()) return to_string(value);
    const Value target = value.as_array()->get(0), name = value.as_array()->get(1);
    if (value.as_array()->size() != 2 || !name.is_string() || (!target.is_string() && !target.is_object())) {
        return "Array"_s;
    }
    const String* owner = target.is_string() ? target.as_string() : target.as_object()->klass->name;
    return String::make(fmt::format("{}::{}", owner->view(), name.as_string()->view()));
}

bool is_same_callable(const Callable& left, const Callable& right) {
    if (left.function != right.function || left.context.bits() != right.context.bits()) return false;
    if (left.holder.bits == right.holder.bits) return true;
    if (!called_name(left.function, left.holder)->equals(called_name(right.function, right.holder))) return false;
    return !left.function->is(modifier::closure);
}

} // namespace zou
