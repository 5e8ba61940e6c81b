// The classes in Random\Engine.
#include "ext/native_state.h"
#include "ext/random/engines.h"
#include "ext/random/random.h"
#include "ext/standard/text.h"

namespace zou::random {

namespace {

template <class Number> Rc<String> bytes_of(Number number) {
    return String::make({reinterpret_cast<const char*>(&number), sizeof number});
}

template <class Engine> Rc<String> generate(Engine& self) { return bytes_of(self.next()); }
Rc<String> generate_securely(Object*) { return bytes_of(secure_random<uint64_t>()); }

void construct_twister(Twister& self, std::optional<int64_t> seed, int64_t mode) {
    if (mode != 0 && mode != 1) throw_argument_error(2, "must be either MT_RAND_MT19937 or MT_RAND_PHP");
    if (mode == 1) deprecated("The MT_RAND_PHP variant of Mt19937 is deprecated");
    self.seed(seed ? static_cast<uint32_t>(*seed) : secure_random<uint32_t>(), mode == 1);
}

/// From a string of just that size, or at random for null.
template <class Words> Words seed_words(Value seed) {
    if (seed.is_null()) return secure_random<Words>();
    if (seed.as_string()->size() != sizeof(Words))
        throw_argument_error(1, "must be a {} byte ({} bit) string", sizeof(Words), 8 * sizeof(Words));
    return *reinterpret_cast<const Words*>(seed.as_string()->data());
}

void construct_pcg(Pcg& self, Value seed) {
    self.seed(seed.is_int() ? seed.bits : Pcg{seed_words<decltype(self.words)>(seed)}.state());
}

void construct_xoshiro(Xoshiro& self, Value seed) {
    if (seed.is_int()) return self.seed(seed.bits);
    const auto words = seed_words<Xoshiro::Words>(seed);
    if (words == Xoshiro::Words{}) throw_argument_error(1, "must not consist entirely of NUL bytes");
    self.words = words;
}

void advance(Pcg& self, int64_t steps) {
    if (steps < 0) throw_argument_error(1, "must be greater than or equal to 0");
    self.advance(steps);
}

template <const Xoshiro::Words& polynomial> void jump(Xoshiro& self) { self.jump(polynomial); }

template <class Engine> ArrayRc saved_state(const Engine& engine) {
    ArrayRc state;
    for (const auto word : engine.words) state.append(to_hex(bytes_of(word)->view()));
    if constexpr (std::is_same_v<Engine, Twister>) {
        state.append(engine.used);
        state.append(engine.is_legacy);
    }
    return state;
}

template <class Engine> bool restore_state(Engine& engine, const Array* state) {
    int64_t count = 0;
    for (auto& word : engine.words) {
        const Value text = state->get(count++);
        if (!text.is_string() || text.as_string()->size() != 2 * sizeof word) return false;
        for (size_t i = 0; i < sizeof word; ++i) {
            const int byte = hex_pair_at(text.as_string()->view(), 2 * i);
            if (byte < 0) return false;
            reinterpret_cast<uint8_t*>(&word)[i] = byte;
        }
    }
    if constexpr (std::is_same_v<Engine, Twister>) {
        const Value used = state->get(count++), mode = state->get(count++);
        if (!used.is_int() || used.bits > Twister::size || !mode.is_int() || mode.bits > 1) return false;
        engine.used = used.bits;
        engine.is_legacy = mode.bits;
    }
    if constexpr (std::is_same_v<Engine, Xoshiro>) {
        if (engine.words == Xoshiro::Words{}) return false;
    }
    return state->size() == count;
}

template <class Engine> ArrayRc serialize(Engine& self) {
    return ArrayRc::list_of({{Array::empty(), saved_state(self)}});
}

template <class Engine> void unserialize(Engine& self, Array* data) {
    const Value members = data->get(0), state = data->get(1);
    const bool has_form = data->size() == 2 && members.is_array() && members.as_array()->is_empty() && state.is_array();
    if (!has_form || !restore_state(self, state.as_array()))
        throw_as("Exception", "Invalid serialization data for {} object", Object::of_native(self)->klass->name->view());
}

template <class Engine> ArrayRc describe(Engine& self) {
    ArrayRc view;
    view.set("__states"_s, saved_state(self));
    return view;
}

#define ENGINE_METHODS(Engine)                                                                                         \
    method<generate<Engine>>("generate(): string"), method<serialize<Engine>>("__serialize(): array"),                 \
        method<unserialize<Engine>>("__unserialize(array $data): void"),                                               \
        method<describe<Engine>>("__debugInfo(): array")
constexpr BuiltinFunction twister_methods[] = {
    method<construct_twister>("__construct(?int $seed = null, int $mode = MT_RAND_MT19937)"),
    ENGINE_METHODS(Twister),
};
constexpr BuiltinFunction pcg_methods[] = {
    method<construct_pcg>("__construct(string|int|null $seed = null)"),
    method<advance>("jump(int $advance): void"),
    ENGINE_METHODS(Pcg),
};
constexpr BuiltinFunction xoshiro_methods[] = {
    method<construct_xoshiro>("__construct(string|int|null $seed = null)"),
    method<jump<Xoshiro::short_jump>>("jump(): void"),
    method<jump<Xoshiro::long_jump>>("jumpLong(): void"),
    ENGINE_METHODS(Xoshiro),
};
#undef ENGINE_METHODS
constexpr BuiltinFunction secure_methods[] = {method<generate_securely>("generate(): string")};
constexpr BuiltinFunction interface_methods[] = {abstract_method("generate(): string")};

template <class Engine>
constexpr ObjectHandlers handlers = handlers_for<Engine>(
    {.clone_state = [](Object* from, Object* to) { to->native<Engine>() = from->native<Engine>(); }});

template <class Engine>
consteval BuiltinClass engine_class(const char* header, std::span<const BuiltinFunction> methods) {
    return class_with_state<Engine>(header, handlers<Engine>).with(methods).with(modifier::forbids_dynamic_properties);
}

constexpr BuiltinClass classes[] = {
    BuiltinClass("interface Random\\Engine").with(interface_methods),
    BuiltinClass("interface Random\\CryptoSafeEngine extends Random\\Engine"),
    engine_class<Twister>("final class Random\\Engine\\Mt19937 implements Random\\Engine", twister_methods),
    engine_class<Pcg>("final class Random\\Engine\\PcgOneseq128XslRr64 implements Random\\Engine", pcg_methods),
    engine_class<Xoshiro>("final class Random\\Engine\\Xoshiro256StarStar implements Random\\Engine", xoshiro_methods),
    BuiltinClass("final class Random\\Engine\\Secure implements Random\\CryptoSafeEngine")
        .with(secure_methods)
        .with(modifier::forbids_dynamic_properties | modifier::not_serializable | modifier::not_cloneable),
};
ZOU_BUILTINS("random", .classes = classes);

} // namespace

} // namespace zou::random
