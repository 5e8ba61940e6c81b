// DateInterval. Its fields are ordinary properties, so programs can change them.
#include "base/ascii.h"
#include "ext/date/objects.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"

#include <cmath>

namespace zou::date {

namespace {

Value field(Object* self, String* name) {
    if (!self->dynamic_properties || !self->dynamic_properties->contains("y"_s)) throw_uninitialized(self);
    return self->dynamic_properties->get(name);
}

Span span_of(Object* self) {
    const auto number = [&](String* name) { return to_int(field(self, name)); };
    return {number("y"_s),
            number("m"_s),
            number("d"_s),
            number("h"_s),
            number("i"_s),
            number("s"_s),
            std::llround(to_float(field(self, "f"_s)) * 1e6)};
}

ArrayRc fields_for(const Span& span, bool is_inverted, std::optional<int64_t> total_days) {
    return record_of({{"y", span.years},
                      {"m", span.months},
                      {"d", span.days},
                      {"h", span.hours},
                      {"i", span.minutes},
                      {"s", span.seconds},
                      {"f", static_cast<double>(span.microseconds) / 1e6},
                      {"invert", int{is_inverted}},
                      {"days", total_days ? Value(*total_days) : false},
                      {"from_string", false}});
}

void store(Object* self, ArrayRc fields) { Rc<Array>::adopt(std::exchange(self->dynamic_properties, fields.leak())); }

void construct(Object* self, std::string_view text) {
    const std::optional<IsoInterval> parts = read_iso_interval(text);
    if (!parts) throw_as("DateMalformedIntervalStringException", "Unknown or bad format ({})", text);
    if (parts->duration) return store(self, fields_for(*parts->duration, false, {}));
    if (!parts->end) throw_as("DateMalformedIntervalStringException", "Failed to parse interval ({})", text);
    const bool is_inverted = *parts->start > *parts->end;
    const auto [span, days] =
        span_between(std::min(*parts->start, *parts->end), std::max(*parts->start, *parts->end), is_inverted);
    store(self, fields_for(span, is_inverted, days));
}

/// A phrase such as "last day of next month" is kept, and read again when the interval is added.
ArrayRc fields_for_phrase(String* phrase, const ParsedTime& parsed) {
    ArrayRc fields = fields_for(parsed.relative, false, {});
    fields.set("from_string"_s, true);
    fields.set("date_string"_s, phrase);
    return fields;
}

template <bool throws> Rc<Object> from_phrase(String* phrase) {
    const ParsedTime parsed = parse_time(phrase->view());
    if (!parsed.errors.empty()) {
        const std::string error = fmt::format("Unknown or bad format ({}){}", phrase->view(),
                                              describe_problem(phrase->view(), parsed.errors[0]));
        if (throws) throw_new("DateMalformedIntervalStringException", error);
        return function_warning("{}", error), nullptr;
    }
    if (parsed.year || parsed.month || parsed.day || parsed.zone || parsed.hour > 0 || parsed.minute > 0) {
        const std::string error = fmt::format("String '{}' contains non-relative elements", phrase->view());
        if (throws) throw_new("DateMalformedIntervalStringException", error);
        return function_warning("{}", error), nullptr;
    }
    Rc<Object> interval = make_interval({}, false, {});
    return store(interval, fields_for_phrase(phrase, parsed)), interval;
}

Rc<String> format(Object* self, std::string_view letters) {
    const Span span = span_of(self);
    const int64_t numbers[] = {span.years,   span.months,  span.days,        span.hours,
                               span.minutes, span.seconds, span.microseconds};
    const bool is_inverted = to_bool(field(self, "invert"_s));
    StringBuilder out;
    for (size_t i = 0; i < letters.size(); ++i) {
        if (letters[i] != '%' || i + 1 == letters.size()) {
            out += letters[i];
        } else if (const size_t index = std::string_view("ymdhisf").find(to_lower(letters[++i]));
                   index != letters.npos) {
            out += fmt::format("{:0{}}", numbers[index], is_lower(letters[i]) ? 1 : letters[i] == 'F' ? 6 : 2);
        } else if (letters[i] == 'a') {
            out += field(self, "days"_s).is_int() ? to_string(field(self, "days"_s))->view() : "(unknown)";
        } else if (to_lower(letters[i]) == 'r') {
            out += is_inverted ? "-" : letters[i] == 'R' ? "+" : "";
        } else {
            out += letters[i] == '%' ? "%" : letters.substr(i - 1, 2);
        }
    }
    return out.finish();
}

ArrayRc view(Object* self) {
    const Value phrase = self->dynamic_properties ? self->dynamic_properties->get("date_string"_s) : Value();
    return phrase.is_string() ? record_of({{"from_string", true}, {"date_string", phrase}}) : mangled_properties(self);
}

void unserialize(Object* self, Array* fields) {
    const Value phrase = fields->get("date_string"_s);
    ArrayRc own = fields_for({-1, -1, -1, -1, -1, -1}, false, -1);
    for (const auto [name, value] : *fields) {
        const Value usual = own->get(name);
        if (usual.is_undef() || value.deref().tag > Tag::String) continue;
        own.set(name, value.deref().is_bool() ? value.deref()
                      : usual.is_float()      ? Value(static_cast<double>(to_int(to_float(value) * 1e6)) / 1e6)
                                              : to_int(value));
    }
    if (phrase.is_string()) {
        const std::string_view text = phrase.as_string()->view();
        const ParsedTime parsed = parse_time(text);
        if (!parsed.errors.empty()) {
            std::string problem = describe_problem(text, parsed.errors[0]);
            throw_error("Unknown or bad format ({}){}", text,
                        problem.insert(problem.find("): ") + 1, " while unserializing"));
        }
        own = fields_for_phrase(phrase.as_string(), parsed);
    }
    store(self, own);
    restore_properties(self, fields, own);
}

Rc<Object> set_state(Array* fields) {
    Rc<Object> interval = make_interval({}, false, {});
    return unserialize(interval, fields), interval;
}

int compare(Object*, Object*) { return warning("Cannot compare DateInterval objects"), 1; }

constexpr BuiltinFunction functions[] = {
    function<from_phrase<false>>("date_interval_create_from_date_string(string $datetime): DateInterval|false"),
    function<format>("date_interval_format(DateInterval $object, string $format): string"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $duration)"),
    function<from_phrase<true>>("static createFromDateString(string $datetime): tentative DateInterval"),
    method<format>("format(string $format): tentative string"),
    method<view>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    wakeup_method<unserialize>(),
    function<set_state>("static __set_state(array $array): tentative DateInterval"),
};
constexpr ObjectHandlers handlers{.compare = compare, .properties_view = view};
constexpr BuiltinClass classes[] = {BuiltinClass("class DateInterval").with(methods).with(handlers)};
ZOU_BUILTINS("date", .functions = functions, .classes = classes);

} // namespace

Rc<Object> make_interval(const Span& span, bool is_inverted, std::optional<int64_t> total_days) {
    Rc<Object> interval = instantiate(builtin_class<"DateInterval">());
    return store(interval, fields_for(span, is_inverted, total_days)), interval;
}

Interval interval_of(Object* object) {
    const Value days = field(object, "days"_s), phrase = field(object, "date_string"_s);
    Interval interval{span_of(object), to_bool(field(object, "invert"_s))};
    if (days.is_int()) interval.total_days = days.as_int();
    if (phrase.is_string()) {
        ParsedTime& parsed = interval.phrase.emplace(parse_time(phrase.as_string()->view()));
        parsed.hour = parsed.minute = parsed.second = parsed.microsecond = {};
    }
    return interval;
}

void Interval::move(Moment& moment, bool subtracts) const {
    if (phrase && !subtracts) return static_cast<void>(moment = phrase->applied_to(moment));
    Span by = span;
    if (is_inverted != subtracts) by.negate();
    moment.add(by);
}

} // namespace zou::date
