// From a frame to a typed C++ call. Only the test of tags is a template; whatever fails it goes out of line.
#pragma once

#include "runtime/builtin_declarations.h"
#include "runtime/executor.h"
#include "runtime/properties.h"

#include <optional>

namespace zou {

/// A string argument without NUL bytes.
struct Path : std::string_view {
    const char* c_str() const { return data(); }
};

/// The variadic arguments. They are references only if the parameter takes those.
using Arguments = std::span<const Value>;

struct ArgumentsWithNames {
    Arguments positional;
    Array* named; ///< Null if there are none.
};

/// A by-reference argument.
class ByReference {
public:
    explicit ByReference(Value* slot) : slot_(slot) {}

    /// Whether a variable was passed.
    explicit operator bool() const { return slot_->is_reference(); }
    Reference* reference() const { return slot_->as_reference(); }
    Value value() const { return slot_->deref(); }
    /// Honours the types of the properties that hold the reference. Does nothing if no variable was passed.
    void assign(Owned value) const {
        if (*this) zou::assign(*slot_, std::move(value));
    }
    /// The array that the variable holds, to change in place. User code may put something else in the variable.
    ArrayRc& array() const { return ArrayRc::in(slot_->deref_cell()); }

private:
    Value* slot_;
};

namespace binding {

/// What a call needs to know of a parameter. These follow a built-in's `Function::parameters` in memory.
struct ParameterBinding {
    Value default_value;              ///< Permanent; undef if there is none.
    TypeMask accepted;                ///< The tags that need no coercion.
    LowPointer<Class> accepted_class; ///< The class of the latest object that was found to fit.

    ZOU_INLINE bool accepts(const Value& value) const { return (accepted >> static_cast<uint32_t>(value.tag)) & 1; }
    ZOU_INLINE bool accepts_object(const Value& value) const {
        return accepts(value) || (value.is_object() && value.as_object()->klass == accepted_class);
    }
};

ZOU_INLINE ParameterBinding* bindings_of(const Function* function, size_t parameter_count) {
    return reinterpret_cast<ParameterBinding*>(const_cast<Parameter*>(function->parameters.data()) + parameter_count);
}

/// Checks the count, coerces the arguments in place and fills in defaults, or throws PHP's error.
[[gnu::noinline]] void bind_arguments(Frame* frame);
/// Releases the arguments, leaves the frame, and returns `result`, or undef if an exception is pending.
Value leave(Frame* frame, Value result) noexcept;
/// Releases the result of a call that has left an exception pending, and gives undef.
ZOU_COLD Value abandon(Value result) noexcept;
Callable callable_argument(Frame* frame, uint32_t index);
/// False if the function's type allows that, else null.
Value absent_result(const Frame* frame);

/// `fits` tells whether an argument can be used as it is, and `get` converts it.
template <class T> struct Argument;

template <NativeType kind> struct ByTag {
    static constexpr NativeType type = kind;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding& to) { return to.accepts(value); }
};
template <class T, NativeType kind, Tag tag> struct Scalar {
    static constexpr NativeType type = kind;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding&) { return value.tag == tag; }
    ZOU_INLINE static T get(Frame* frame, uint32_t index) { return static_cast<T>(frame->slots()[index].bits); }
};
template <class T, NativeType kind> struct Optional : ByTag<kind> {
    ZOU_INLINE static std::optional<T> get(Frame* frame, uint32_t index) {
        if (frame->slots()[index].is_null_or_undef()) return std::nullopt;
        return Argument<T>::get(frame, index);
    }
};
template <class T, NativeType kind> struct Pointer : ByTag<kind> {
    ZOU_INLINE static T* get(Frame* frame, uint32_t index) {
        const Value& value = frame->slots()[index];
        return value.tag == tag_of<T> ? reinterpret_cast<T*>(value.bits) : nullptr;
    }
};

template <> struct Argument<bool> : Scalar<bool, NativeType::Bool, Tag::Bool> {};
template <> struct Argument<int64_t> : Scalar<int64_t, NativeType::Int, Tag::Int> {};
template <> struct Argument<double> {
    static constexpr NativeType type = NativeType::Float;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding&) { return value.is_number(); }
    ZOU_INLINE static double get(Frame* frame, uint32_t index) {
        const Value& value = frame->slots()[index];
        return value.is_int() ? static_cast<double>(value.as_int()) : value.as_float();
    }
};
template <> struct Argument<std::optional<bool>> : Optional<bool, NativeType::OptionalBool> {};
template <> struct Argument<std::optional<int64_t>> : Optional<int64_t, NativeType::OptionalInt> {};
template <> struct Argument<std::optional<double>> : Optional<double, NativeType::OptionalFloat> {};
template <> struct Argument<String*> : Pointer<String, NativeType::String> {};
template <> struct Argument<Array*> : Pointer<Array, NativeType::Array> {};
template <> struct Argument<Resource*> : Pointer<Resource, NativeType::Resource> {};
template <> struct Argument<Object*> : Pointer<Object, NativeType::Object> {
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding& to) { return to.accepts_object(value); }
};
template <> struct Argument<std::string_view> {
    static constexpr NativeType type = NativeType::StringView;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding&) { return value.is_string(); }
    ZOU_INLINE static std::string_view get(Frame* frame, uint32_t index) {
        return frame->slots()[index].as_string()->view();
    }
};
template <> struct Argument<Path> {
    static constexpr NativeType type = NativeType::Path;
    static bool fits(const Value& value, const ParameterBinding&) {
        return value.is_string() && std::strlen(value.as_string()->data()) == value.as_string()->size();
    }
    /// Empty for null.
    static Path get(Frame* frame, uint32_t index) {
        return {frame->slots()[index].is_string() ? frame->slots()[index].as_string()->view() : ""};
    }
};
template <> struct Argument<Value> : ByTag<NativeType::Value> {
    ZOU_INLINE static Value get(Frame* frame, uint32_t index) {
        return {frame->slots()[index].tag, frame->slots()[index].bits};
    }
};
template <> struct Argument<const Callable&> {
    static constexpr NativeType type = NativeType::Callable;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding&) { return !value.is_undef(); }
    ZOU_INLINE static Callable get(Frame* frame, uint32_t index) { return callable_argument(frame, index); }
};
template <> struct Argument<ByReference> {
    static constexpr NativeType type = NativeType::ByReference;
    ZOU_INLINE static bool fits(const Value& value, const ParameterBinding& to) { return to.accepts(value.deref()); }
    ZOU_INLINE static ByReference get(Frame* frame, uint32_t index) { return ByReference(frame->slots() + index); }
};
template <> struct Argument<Arguments> {
    static constexpr NativeType type = NativeType::Arguments;
    ZOU_INLINE static Arguments get(Frame* frame, uint32_t index) {
        return {frame->slots() + index, frame->argument_count() > index ? frame->argument_count() - index : 0};
    }
};
template <> struct Argument<ArgumentsWithNames> {
    static constexpr NativeType type = NativeType::ArgumentsWithNames;
    static ArgumentsWithNames get(Frame* frame, uint32_t index) {
        const bool has_names = frame->call_info & Frame::has_named_extras;
        return {Argument<Arguments>::get(frame, index),
                has_names ? frame->slots()[frame->argument_count()].as_array() : nullptr};
    }
};

template <class T>
constexpr bool is_variadic =
    Argument<T>::type == NativeType::Arguments || Argument<T>::type == NativeType::ArgumentsWithNames;

/// Whether an argument's tag tells that it fits.
template <class T>
constexpr bool can_be_attempted = Argument<T>::type != NativeType::Path && Argument<T>::type != NativeType::Callable &&
                                  Argument<T>::type != NativeType::Resource;

/// Whether argument `index` is ready for use, once its default is filled in.
template <class T> ZOU_INLINE bool prepare(Value* slots, uint32_t index, uint32_t count, const ParameterBinding& to) {
    if constexpr (is_variadic<T>) {
        for (; index < count; ++index) {
            if (!to.accepts(slots[index])) return false;
        }
    } else {
        if (index < count) return Argument<T>::fits(slots[index], to);
        slots[index] = to.default_value;
    }
    return true;
}

/// A destructor may ask for a backtrace, which must not show what is freed.
/// Marks the frame as leaving first, so that a destructor's backtrace does not show it.
void destroy_argument(Frame* frame, Counted* dead) noexcept;

ZOU_INLINE void drop(Frame* frame, Value& slot) {
    if (!slot.is_counted()) return;
    slot.tag = Tag::Null;
    if (--slot.as_counted()->refcount == 0) destroy_argument(frame, slot.as_counted());
}
template <class T> ZOU_INLINE void drop(Frame* frame, uint32_t index, uint32_t count) {
    if (Argument<T>::type > NativeType::OptionalFloat && index < count) drop(frame, frame->slots()[index]);
}

template <class T> constexpr NativeType result_type = Argument<T>::type;
template <> inline constexpr NativeType result_type<void> = NativeType::None;
template <> inline constexpr NativeType result_type<Rc<String>> = NativeType::OwnedString;
template <> inline constexpr NativeType result_type<ArrayRc> = NativeType::OwnedArray;
template <> inline constexpr NativeType result_type<Rc<Array>> = NativeType::OwnedArray;
template <> inline constexpr NativeType result_type<Rc<Object>> = NativeType::OwnedObject;
template <> inline constexpr NativeType result_type<Rc<Resource>> = NativeType::OwnedResource;
template <> inline constexpr NativeType result_type<Owned> = NativeType::OwnedValue;

// These give a result with one count for the caller.
template <class T>
    requires std::is_arithmetic_v<T>
ZOU_INLINE Value result_of(Frame*, T number) {
    return number;
}
template <class T> ZOU_INLINE Value result_of(Frame* frame, std::optional<T> number) {
    return number ? Value(*number) : absent_result(frame);
}
template <CountedType T> ZOU_INLINE Value result_of(Frame* frame, Rc<T>&& handle) {
    return handle ? Value(handle.leak()) : absent_result(frame);
}
template <CountedType T> ZOU_INLINE Value result_of(Frame* frame, T* borrowed) {
    return borrowed ? retained(borrowed) : absent_result(frame);
}
ZOU_INLINE Value result_of(Frame*, Value borrowed) { return retained(borrowed); }
ZOU_INLINE Value result_of(Frame*, Owned&& owned) { return owned.leak(); }

template <class Self> struct Receiver;
template <> struct Receiver<void> {
    static constexpr NativeType type = NativeType::None;
};
template <> struct Receiver<Object*> {
    static constexpr NativeType type = NativeType::Object;
    ZOU_INLINE static Object* get(Frame* frame) { return reinterpret_cast<Object*>(frame->raw_context.bits()); }
};
template <> struct Receiver<Class*> {
    static constexpr NativeType type = NativeType::Class;
    ZOU_INLINE static Class* get(Frame* frame) { return frame->raw_context.late_static(); }
};
template <class State> struct Receiver<State&> {
    static constexpr NativeType type = NativeType::State;
    ZOU_INLINE static State& get(Frame* frame) { return Receiver<Object*>::get(frame)->native<State>(); }
};

template <class Indexes, class Result, class Self, class... P> struct Thunk;

template <uint32_t... index, class Result, class Self, class... P>
struct Thunk<std::integer_sequence<uint32_t, index...>, Result, Self, P...> {
    ZOU_INLINE static Result invoke(Frame* frame, const void* function) {
        void* target = const_cast<void*>(function);
        if constexpr (std::is_void_v<Self>) {
            return reinterpret_cast<Result (*)(P...)>(target)(Argument<P>::get(frame, index)...);
        } else {
            return reinterpret_cast<Result (*)(Self, P...)>(target)(Receiver<Self>::get(frame),
                                                                    Argument<P>::get(frame, index)...);
        }
    }

    ZOU_VM_CALL static Value enter(Frame* frame, const Instruction*) {
        constexpr uint32_t most = (is_variadic<P> || ...) ? Frame::count_mask : sizeof...(P);
        request.frame = frame;
        const uint32_t count = frame->call_info & ~Frame::is_dynamic_call;
        [[maybe_unused]] const ParameterBinding* bindings = bindings_of(frame->function, sizeof...(P));
        Value result;
        try {
            if (count > most || count < frame->function->required_parameters ||
                !(prepare<P>(frame->slots(), index, count, bindings[index]) && ...)) [[unlikely]]
                bind_arguments(frame);
            if constexpr (std::is_void_v<Result>) {
                invoke(frame, frame->function->builtin->target);
            } else {
                result = result_of(frame, invoke(frame, frame->function->builtin->target));
            }
        } catch (const Unwind&) {
            return leave(frame, result);
        }
        if constexpr (most == sizeof...(P)) {
            (drop<P>(frame, index, count), ...);
            request.frame = frame->caller;
            return request.exception ? abandon(result) : result;
        } else {
            return leave(frame, result);
        }
    }

    static Value attempt(Frame* frame, const void* target) noexcept {
        Frame* const outer = std::exchange(request.frame, frame);
        Value result = Value::undef();
        try {
            result = result_of(frame, invoke(frame, target));
        } catch (const Unwind&) {
        }
        request.frame = outer;
        return result;
    }
    static consteval decltype(NativeSignature::attempt) attempt_if_possible() {
        if constexpr (std::is_void_v<Self> && !std::is_void_v<Result> && (can_be_attempted<P> && ...)) {
            return attempt;
        } else {
            return nullptr;
        }
    }

    static constexpr NativeType parameters[] = {Argument<P>::type..., NativeType::None};
    static constexpr NativeSignature native{enter,        attempt_if_possible(), parameters,
                                            sizeof...(P), Receiver<Self>::type,  result_type<Result>};
};

template <class Target> struct FunctionThunk;
template <class Result, class... P, bool is_noexcept>
struct FunctionThunk<Result (*)(P...) noexcept(is_noexcept)>
    : Thunk<std::make_integer_sequence<uint32_t, sizeof...(P)>, Result, void, P...> {};

template <class Target> struct MethodThunk;
template <class Result, class Self, class... P, bool is_noexcept>
struct MethodThunk<Result (*)(Self, P...) noexcept(is_noexcept)>
    : Thunk<std::make_integer_sequence<uint32_t, sizeof...(P)>, Result, Self, P...> {};

} // namespace binding

} // namespace zou
