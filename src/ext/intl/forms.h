// Declaring intl's operations. Most are both a function and a method, and one line of a table gives the two:
//
//     both<compare, "compare", "collator_compare(Collator $object, string $a, string $b): int|false">
//
// If the C++ function takes a state first, the method lacks the first parameter; otherwise it is static. Its type is
// tentative. Each form clears the last error, and reports a `Failure`. The result may also be a `Text` or a string.
#pragma once

#include "ext/intl/icu.h"
#include "ext/native_state.h"

namespace zou::intl {

namespace detail {

template <class Result> Owned result_of(Result&& result) {
    if constexpr (std::is_same_v<Result, Text>) {
        return to_utf8(result);
    } else if constexpr (std::is_same_v<Result, const char*>) {
        return String::make(result ? result : "");
    } else if constexpr (std::is_convertible_v<Result, std::string_view>) {
        return String::make(result);
    } else {
        return std::forward<Result>(result);
    }
}

template <class Body> Owned attempt(LastError* of_object, Body body) {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            return body(), Owned();
        } else {
            return result_of(body());
        }
    } catch (const Failure& failure) {
        return report(failure, of_object);
    }
}

template <auto target, bool clears, class = decltype(+target)> struct Guard;
template <auto target, bool clears, class Result, class... P> struct Guard<target, clears, Result (*)(P...)> {
    static constexpr bool is_static = true;
    static Owned run(P... arguments) {
        if (clears) last_error().clear();
        return attempt(nullptr, [&] { return target(arguments...); });
    }
};
template <auto target, bool clears, class Result, class State, class... P>
    requires(!std::is_same_v<State, const Callable>)
struct Guard<target, clears, Result (*)(State&, P...)> {
    static constexpr bool is_static = false;
    static Owned run(Object* object, P... arguments) {
        auto& self = object->native<std::remove_const_t<State>>();
        if (clears) last_error().clear();
        if (!std::is_const_v<State>) self.error.clear();
        return attempt(&self.error, [&] { return target(self, arguments...); });
    }
};

template <StringLiteral name, StringLiteral signature, bool is_static, bool is_tentative>
constexpr auto method_signature = [] {
    std::string_view parameters = signature.bytes;
    const std::string_view result = parameters.substr(parameters.rfind(' ') + 1);
    parameters = parameters.substr(0, parameters.size() - result.size()).substr(parameters.find('(') + 1);
    if (!is_static) parameters.remove_prefix(std::min(parameters.find(','), parameters.find(')')));
    if (parameters.starts_with(", ")) parameters.remove_prefix(2);
    std::array<char, sizeof name + sizeof signature + 16> text{};
    char* end = text.data();
    const std::string_view parts[] = {is_static ? "static " : "",       name.bytes, "(", parameters,
                                      is_tentative ? "tentative " : "", result};
    for (const std::string_view part : parts) {
        for (const char c : part) *end++ = c;
    }
    return text;
}();

} // namespace detail

struct Forms {
    std::optional<BuiltinFunction> method, function;
};

/// `target` with the handling of errors around it. One that takes a const state leaves the object's error alone.
template <auto target, bool clears = true> constexpr auto guarded = detail::Guard<target, clears>::run;

template <auto target, bool clears = true> consteval Forms only_method(const char* signature) {
    if constexpr (detail::Guard<target, clears>::is_static) {
        return {function<guarded<target, clears>>(signature)};
    } else {
        return {method<guarded<target, clears>>(signature)};
    }
}

template <auto target, StringLiteral name, StringLiteral signature, bool clears = true, bool is_tentative = true>
constexpr Forms both{
    only_method<target, clears>(
        detail::method_signature<name, signature, detail::Guard<target, clears>::is_static, is_tentative>.data())
        .method,
    function<guarded<target, clears>>(signature.bytes)};

template <const auto& table, auto form>
constexpr auto entries_of = [] {
    constexpr size_t count = [] {
        size_t present = 0;
        for (const Forms& forms : table) present += (forms.*form).has_value();
        return present;
    }();
    const Forms* next = table;
    const auto take = [&](size_t) {
        while (!(next->*form)) ++next;
        return *(next++->*form);
    };
    return [&]<size_t... i>(std::index_sequence<i...>) {
        return std::array<BuiltinFunction, count>{take(i)...};
    }(std::make_index_sequence<count>());
}();
template <const auto& table> constexpr std::span<const BuiltinFunction> methods_of = entries_of<table, &Forms::method>;
template <const auto& table>
constexpr std::span<const BuiltinFunction> functions_of = entries_of<table, &Forms::function>;

template <class State>
consteval BuiltinClass intl_class(const char* header, const ObjectHandlers& handlers = plain_handlers<State>) {
    return class_with_state<State>(header, handlers).with(modifier::not_serializable);
}

/// The static method `create` that goes with a constructor.
template <StringLiteral class_name, auto construct, class = decltype(+construct)> struct Factory;
template <StringLiteral class_name, auto construct, class State, class... P>
struct Factory<class_name, construct, void (*)(State&, P...)> {
    static Rc<Object> create(P... arguments) {
        Rc<Object> object = instantiate(builtin_class<class_name>());
        construct(object->native<State>(), arguments...);
        return object;
    }
};

template <class State> int64_t error_code(const State& self) { return self.error.code; }
template <class State> std::string error_message(const State& self) { return self.error.text(); }

} // namespace zou::intl
