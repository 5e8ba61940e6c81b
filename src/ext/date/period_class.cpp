// DatePeriod.
#include "ext/core/internal_iterator.h"
#include "ext/date/objects.h"
#include "runtime/conversions.h"

namespace zou::date {

namespace {

enum Slot { Start, Current, End, Interval, Recurrences, IncludesStart, IncludesEnd };
enum Option { ExcludeStart = 1, IncludeEnd = 2 };

constexpr const char* properties[] = {
    "public readonly ?DateTimeInterface $start", "public readonly ?DateTimeInterface $current",
    "public readonly ?DateTimeInterface $end",   "public readonly ?DateInterval $interval",
    "public readonly int $recurrences",          "public readonly bool $include_start_date",
    "public readonly bool $include_end_date",
};

Value slot(Object* self, Slot which) {
    if (!self->slots()[Start].is_object() || !self->slots()[Interval].is_object()) throw_uninitialized(self);
    return self->slots()[which];
}

Rc<Object> make_date(Class* klass, const Moment& moment) {
    Rc<Object> date = instantiate(klass);
    date->native<Moment>() = moment;
    return date;
}

Rc<Object> copy_date(Value date) {
    return date.is_object() ? make_date(date.as_object()->klass, moment_of(date.as_object())) : nullptr;
}

void set_up(Object* self, Object* start, Object* interval, Value end, int64_t options) {
    constexpr int64_t most = INT32_MAX - 7;
    if (end.is_int() && (end.as_int() < 1 || end.as_int() >= most)) {
        throw_as("DateMalformedPeriodStringException",
                 "{}(): Recurrence count must be greater or equal to 1 and lower than {}",
                 request.frame->function->qualified_name(), most);
    }
    const bool includes_start = !(options & ExcludeStart), includes_end = options & IncludeEnd;
    const Owned values[] = {copy_date(start),
                            Owned(),
                            end.is_int() ? Owned() : make_date(start->klass, moment_of(end.as_object())),
                            clone_object(interval, interval->klass),
                            (end.is_int() ? end.as_int() : 0) + includes_start + includes_end,
                            includes_start,
                            includes_end};
    for (size_t i = 0; i < std::size(values); ++i) replace(self->slots()[i], values[i]);
}

/// "R4/2012-07-01T00:00:00Z/P7D"
void set_up_from_text(Object* self, Class* date_class, std::string_view text, int64_t options) {
    const auto refuse = [&](const char* lacking) {
        throw_as("DateMalformedPeriodStringException", "{}(): ISO interval must contain {}, \"{}\" given",
                 request.frame->function->qualified_name(), lacking, text);
    };
    Owned start, end, interval;
    for (std::string_view rest = text, part; !rest.empty();
         rest.remove_prefix(std::min(part.size() + 1, rest.size()))) {
        part = rest.substr(0, rest.find('/'));
        std::string_view count = part.substr(!part.empty());
        if (const std::optional<Span> span = read_duration(String::make(part))) {
            interval = make_interval(*span, false, {});
        } else if (const std::optional<int64_t> number = take_digits(count, 1, 12); part.starts_with('R') && number) {
            end = *number;
        } else if (const ParsedTime parsed = parse_time(part);
                   parsed.errors.empty() && parsed.day && part.ends_with('Z')) {
            Moment moment = parsed.resolved({});
            moment.zone = TimeZone::of_offset(0);
            (start.is_null() ? start : end) = make_date(date_class, moment);
        } else {
            throw_as("DateMalformedPeriodStringException", "Unknown or bad format ({})", text);
        }
    }
    if (start.is_null()) refuse("a start date");
    if (interval.is_null()) refuse("an interval");
    if (end.is_null()) refuse("an end date or a recurrence count");
    set_up(self, start.as_object(), interval.as_object(), end, options);
}

void construct(Object* self, Value start, Value interval, Value end, Value options) {
    Class* const date_class = builtin_class<"DateTimeInterface">();
    if (instance_of(start, date_class) && instance_of(interval, builtin_class<"DateInterval">()) &&
        (end.is_int() || instance_of(end, date_class))) {
        return set_up(self, start.as_object(), interval.as_object(), end, to_int(options));
    }
    if (start.tag > Tag::String || interval.is_counted() || !end.is_undef()) {
        throw_type_error("DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), or "
                         "(DateTimeInterface, DateInterval, DateTime [, int]), or (string [, int]) as arguments");
    }
    deprecated("Calling DatePeriod::__construct(string $isostr, int $options = 0) is deprecated, use "
               "DatePeriod::createFromISO8601String() instead");
    set_up_from_text(self, builtin_class<"DateTime">(), to_string(start)->view(), to_int(interval));
}

Rc<Object> from_text(Class* klass, std::string_view text, int64_t options) {
    Rc<Object> period = instantiate(klass);
    return set_up_from_text(period, builtin_class<"DateTimeImmutable">(), text, options), period;
}

template <Slot which> Rc<Object> get_date(Object* self) { return copy_date(slot(self, which)); }

Rc<Object> get_interval(Object* self) {
    Object* interval = slot(self, Interval).as_object();
    return clone_object(interval, interval->klass);
}

std::optional<int64_t> get_recurrences(Object* self) {
    const int64_t count =
        slot(self, Recurrences).as_int() - slot(self, IncludesStart).as_bool() - slot(self, IncludesEnd).as_bool();
    return count ? std::optional(count) : std::nullopt;
}

ArrayRc serialize(Object* self) { return slot(self, Start), mangled_properties(self); }

void unserialize(Object* self, Array* fields) {
    ArrayRc own;
    for (const Property* property : builtin_class<"DatePeriod">()->slot_properties) {
        const Value value = fields->get(property->name);
        if (value.is_undef() || !property->type.accepts(value)) throw_bad_serialization("DatePeriod");
        replace(self->slots()[property->slot], value);
        own.set(property->name, true);
    }
    if (!self->slots()[Interval].is_object()) throw_bad_serialization("DatePeriod");
    restore_properties(self, fields, own);
}

Rc<Object> set_state(Array* fields) {
    Rc<Object> period = instantiate(builtin_class<"DatePeriod">());
    return unserialize(period, fields), period;
}

class PeriodIterator final : public ObjectIterator {
public:
    explicit PeriodIterator(Object* period) : period_(period) { rewind(); }

    void rewind() override {
        at_ = moment_of(slot(period_, Start).as_object());
        if (!slot(period_, IncludesStart).as_bool()) next();
        index_ = 0;
    }
    bool valid() override {
        const Value end = slot(period_, End);
        if (!end.is_object()) return index_ < slot(period_, Recurrences).as_int();
        return slot(period_, IncludesEnd).as_bool() ? at_ <= moment_of(end.as_object())
                                                    : at_ < moment_of(end.as_object());
    }
    Owned current() override { return make_date(slot(period_, Start).as_object()->klass->ancestors[0], at_); }
    Owned key() override { return index_; }
    void next() override {
        add_interval(at_, slot(period_, Interval).as_object(), false);
        ++index_;
    }
    void visit_values(ValueVisitor visit) override { visit(period_); }

private:
    Rc<Object> period_;
    Moment at_;
    int64_t index_ = 0;
};

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(std::make_unique<PeriodIterator>(self)); }

constexpr BuiltinFunction methods[] = {
    method<from_text>("static createFromISO8601String(string $specification, int $options = 0): static"),
    method<construct>("__construct($start, $interval = UNKNOWN, $end = UNKNOWN, $options = UNKNOWN)"),
    method<get_date<Start>>("getStartDate(): tentative DateTimeInterface"),
    method<get_date<End>>("getEndDate(): tentative ?DateTimeInterface"),
    method<get_interval>("getDateInterval(): tentative DateInterval"),
    method<get_recurrences>("getRecurrences(): tentative ?int"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    function<set_state>("static __set_state(array $array): tentative DatePeriod"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinConstant options[] = {constant("EXCLUDE_START_DATE", ExcludeStart),
                                       constant("INCLUDE_END_DATE", IncludeEnd)};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class DatePeriod implements IteratorAggregate").with(methods).with(properties).with(options),
};
ZOU_BUILTINS("date", .classes = classes);

} // namespace

} // namespace zou::date
