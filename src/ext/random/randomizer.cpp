// Random\Randomizer
#include "ext/native_state.h"
#include "ext/random/engines.h"
#include "ext/random/random.h"
#include "ext/standard/object_views.h"
#include "ext/standard/text.h"

#include <cmath>

namespace zou::random {

namespace {

constexpr uint32_t engine_slot = 0;

/// The engine of a randomizer.
class Source {
public:
    struct Draw {
        uint64_t bits;
        size_t size; ///< In bytes.
    };

    explicit Source(Object* randomizer) {
        const Value engine = randomizer->slots()[engine_slot].deref();
        if (!engine.is_object())
            throw_error("Typed property Random\\Randomizer::$engine must not be accessed before initialization");
        engine_ = engine.as_object();
    }

    ZOU_INLINE Draw draw() const {
        const Class* klass = engine_->klass;
        if (klass == builtin_class<"Random\\Engine\\Xoshiro256StarStar">())
            return {engine_->native<Xoshiro>().next(), 8};
        if (klass == builtin_class<"Random\\Engine\\PcgOneseq128XslRr64">()) return {engine_->native<Pcg>().next(), 8};
        return twister() ? Draw{twister()->next(), 4} : draw_by_method();
    }

    template <class T> T fill() const {
        T number = 0;
        for (size_t size = 0; size < sizeof(T);) {
            const Draw part = draw();
            number |= static_cast<T>(part.bits) << 8 * size;
            size += part.size;
        }
        return number;
    }

    uint64_t operator()(uint64_t most) const {
        if (most <= UINT32_MAX) return uniform_up_to(static_cast<uint32_t>(most), [this] { return fill<uint32_t>(); });
        return uniform_up_to(most, [this] { return fill<uint64_t>(); });
    }

    /// Null for any other engine.
    Twister* twister() const {
        return engine_->klass == builtin_class<"Random\\Engine\\Mt19937">() ? &engine_->native<Twister>() : nullptr;
    }
    bool is_secure() const { return engine_->klass == builtin_class<"Random\\Engine\\Secure">(); }

private:
    Draw draw_by_method() const {
        if (is_secure()) return {secure_random<uint64_t>(), 8};
        const Owned bytes = call_named(engine_, "generate"_s);
        Draw result{};
        result.size = bytes.as_string()->view().copy(reinterpret_cast<char*>(&result.bits), sizeof result.bits);
        if (result.size == 0)
            throw_new("Random\\BrokenRandomEngineError", "A random engine must return a non-empty string");
        return result;
    }

    Object* engine_;
};

void construct(Object* self, Object* engine) {
    const Rc<Object> chosen = engine ? Rc(engine) : instantiate(builtin_class<"Random\\Engine\\Secure">());
    write_property(self, "engine"_s, chosen, self->klass, true);
}

int64_t next_int(Object* self) { return static_cast<int64_t>(Source(self).draw().bits >> 1); }
double next_float(Object* self) { return static_cast<double>(Source(self).fill<uint64_t>() >> 11) * 0x1p-53; }

int64_t get_int(Object* self, int64_t least, int64_t most) {
    if (most < least) throw_argument_error(2, "must be greater than or equal to argument #1 ($min)");
    const Source source(self);
    if (source.twister() && source.twister()->is_legacy) return source.twister()->scaled_between(least, most);
    return static_cast<int64_t>(least + source(static_cast<uint64_t>(most) - least));
}

/// The γ-section of Frédéric Goualard, "Drawing random floating-point numbers from an interval" (2022): the interval
/// is walked from its end that is further from zero, in steps of the widest gap between its floats.
double get_float(Object* self, double least, double most, Object* boundary) {
    if (!std::isfinite(least) || !std::isfinite(most))
        throw_argument_error(std::isfinite(least) ? 2 : 1, "must be finite");
    const std::string_view kind = boundary ? enum_case_name(boundary)->view() : "ClosedOpen";
    const bool has_least = kind.starts_with("Closed"), has_most = kind.ends_with("Closed");
    if (has_least && has_most ? most < least : most <= least)
        throw_argument_error(2, "must be greater than {}argument #1 ($min)",
                             has_least && has_most ? "or equal to " : "");

    const bool descends = std::fabs(least) <= std::fabs(most);
    const double start = descends ? most : least, end = descends ? least : most;
    const double step = std::nextafter(start, descends ? -INFINITY : INFINITY) - start, gap = std::fabs(step);
    const double quotient = most / gap - least / gap, whole = std::ceil(quotient);
    const double error = descends ? -least / gap - (quotient - most / gap) : most / gap - (quotient + least / gap);
    const uint64_t steps = static_cast<uint64_t>(whole) + (quotient == whole && error > 0);

    const uint64_t first = !(descends ? has_most : has_least), skipped_last = !(descends ? has_least : has_most);
    if (steps < first + skipped_last)
        throw_value_error(
            "The given interval is empty, there are no floats between argument #1 ($min) and argument #2 ($max)");
    const uint64_t k = first + uniform_up_to(steps - first - skipped_last,
                                             [source = Source(self)] { return source.fill<uint64_t>(); });
    if (k == steps) return end;
    // In two parts, which neither overflow nor round.
    return 4 * (start / 4 + static_cast<double>(k >> 2) * step) + static_cast<double>(k & 3) * step;
}

Rc<String> get_bytes(Object* self, int64_t length) {
    if (length < 1) throw_argument_error(1, "must be greater than 0");
    const Source source(self);
    Rc<String> bytes = allocate_checked(length);
    if (source.is_secure()) return fill_securely(bytes->mutable_data(), length), bytes;
    for (size_t done = 0; done < bytes->size();) {
        const Source::Draw part = source.draw();
        const size_t size = std::min(part.size, bytes->size() - done);
        copy_bytes(bytes->mutable_data() + done, {reinterpret_cast<const char*>(&part.bits), size});
        done += size;
    }
    return bytes;
}

Rc<String> get_bytes_from(Object* self, std::string_view alphabet, int64_t length) {
    if (alphabet.empty()) throw_argument_error(1, "must not be empty");
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    const Source source(self);
    Rc<String> bytes = allocate_checked(length);
    char *out = bytes->mutable_data(), *end = out + length;
    while (alphabet.size() > 256 && out != end) *out++ = alphabet[source(alphabet.size() - 1)];
    const size_t mask = std::bit_ceil(alphabet.size()) - 1;
    for (RandomAttempts attempts; out != end;) {
        for (Source::Draw part = source.draw(); part.size-- > 0 && out != end; part.bits >>= 8) {
            const bool fits = (part.bits & mask) < alphabet.size();
            fits ? attempts.succeed() : attempts.fail();
            if (fits) *out++ = alphabet[part.bits & mask];
        }
    }
    return bytes;
}

ArrayRc shuffle_array(Object* self, Array* array) { return shuffled_values(array, Source(self)); }
Rc<String> shuffle_bytes(Object* self, std::string_view bytes) { return shuffled_bytes(bytes, Source(self)); }
ArrayRc pick_keys(Object* self, Array* array, int64_t count) { return random_keys(array, count, Source(self)); }

ArrayRc serialize(Object* self) { return ArrayRc::list_of({{mangled_properties(self)}}); }

void unserialize(Object* self, Array* data) {
    const Value members = data->size() == 1 ? data->get(0) : Value();
    const Value engine =
        members.is_array() && members.as_array()->size() == 1 ? members.as_array()->get("engine"_s) : Value();
    if (!instance_of(engine, builtin_class<"Random\\Engine">()))
        throw_new("Exception", "Invalid serialization data for Random\\Randomizer object");
    construct(self, engine.as_object());
}

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(?Random\\Engine $engine = null)"),
    method<next_int>("nextInt(): int"),
    method<next_float>("nextFloat(): float"),
    method<get_float>("getFloat(float $min, float $max, Random\\IntervalBoundary $boundary = "
                      "Random\\IntervalBoundary::ClosedOpen): float"),
    method<get_int>("getInt(int $min, int $max): int"),
    method<get_bytes>("getBytes(int $length): string"),
    method<get_bytes_from>("getBytesFromString(string $string, int $length): string"),
    method<shuffle_array>("shuffleArray(array $array): array"),
    method<shuffle_bytes>("shuffleBytes(string $bytes): string"),
    method<pick_keys>("pickArrayKeys(array $array, int $num): array"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
};
constexpr const char* properties[] = {"readonly Random\\Engine $engine"};
constexpr BuiltinConstant boundaries[] = {constant("ClosedOpen", nullptr), constant("ClosedClosed", nullptr),
                                          constant("OpenClosed", nullptr), constant("OpenOpen", nullptr)};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Random\\Randomizer")
        .with(methods)
        .with(properties)
        .with(modifier::forbids_dynamic_properties | modifier::not_cloneable),
    BuiltinClass("enum Random\\IntervalBoundary").with_cases(boundaries),
};
ZOU_BUILTINS("random", .classes = classes);

} // namespace

} // namespace zou::random
