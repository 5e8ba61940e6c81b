// DatePeriod.
#include "ext/core/internal_iterator.h"
#include "ext/date/objects.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"

namespace zou::date {

namespace {

enum Option { ExcludeStart = 1, IncludeEnd = 2 };

struct Period {
    Class* date_class = nullptr; ///< Null until it is set up.
    std::optional<Moment> start, current, end;
    Interval interval;
    int64_t recurrences = 0; ///< With one more for each end that is included.
    bool includes_start = false, includes_end = false;

    void set_limits(int64_t count, int64_t options) {
        constexpr int64_t most = INT32_MAX - 7;
        includes_start = !(options & ExcludeStart);
        includes_end = options & IncludeEnd;
        const auto refuse = [](const char* exception, std::string_view remark) {
            throw_as(exception, "{}(): Recurrence count must be greater or equal to 1 and lower than {}{}",
                     request.frame->function->qualified_name(), int64_t{most}, remark);
        };
        if (!end && (count < 1 || count >= most)) refuse("DateMalformedPeriodStringException", "");
        recurrences = count + includes_start + includes_end;
        if (recurrences >= most) refuse("DateMalformedStringException", " (including options)");
    }
};

Period& period_of(Object* self) {
    if (!self->native<Period>().date_class) throw_uninitialized(self);
    return self->native<Period>();
}

Rc<Object> make_date(Class* klass, const Moment& moment) {
    Rc<Object> date = instantiate(klass);
    date->native<Moment>() = moment;
    return date;
}

Period read_period(Class* date_class, std::string_view text, int64_t options) {
    const auto refuse = [&](const char* lacking) {
        throw_as("DateMalformedPeriodStringException", "{}(): ISO interval must contain {}, \"{}\" given",
                 request.frame->function->qualified_name(), lacking, text);
    };
    const std::optional<IsoInterval> parts = read_iso_interval(text);
    if (!parts) throw_as("DateMalformedPeriodStringException", "Unknown or bad format ({})", text);
    if (!parts->start) refuse("a start date");
    if (!parts->duration) refuse("an interval");
    if (!parts->end && parts->recurrences < 1) refuse("an end date or a recurrence count");
    Period period{date_class, parts->start, {}, parts->end, {*parts->duration}};
    return period.set_limits(parts->recurrences, options), period;
}

void construct(Period& self, Value start, Value interval, Value end, Value options) {
    Class* const date_class = builtin_class<"DateTimeInterface">();
    if (instance_of(start, date_class) && instance_of(interval, builtin_class<"DateInterval">()) &&
        (end.is_int() || instance_of(end, date_class))) {
        Period period{start.as_object()->klass, moment_of(start.as_object())};
        if (!end.is_int()) period.end = moment_of(end.as_object());
        period.interval = interval_of(interval.as_object());
        period.set_limits(end.is_int() ? end.as_int() : 0, to_int(options));
        self = std::move(period);
        return;
    }
    if (start.tag > Tag::String || interval.is_counted() || !end.is_undef()) {
        throw_type_error("DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), or "
                         "(DateTimeInterface, DateInterval, DateTime [, int]), or (string [, int]) as arguments");
    }
    deprecated("Calling DatePeriod::__construct(string $isostr, int $options = 0) is deprecated, use "
               "DatePeriod::createFromISO8601String() instead");
    self = read_period(builtin_class<"DateTime">(), to_string(start)->view(), to_int(interval));
}

Rc<Object> from_text(Class* klass, std::string_view text, int64_t options) {
    Rc<Object> period = instantiate(klass);
    return period->native<Period>() = read_period(builtin_class<"DateTimeImmutable">(), text, options), period;
}

template <auto field> Owned date_field(Period& self) {
    return self.*field ? Owned(make_date(self.date_class, *(self.*field))) : Owned();
}
template <auto field> Value plain_field(Period& self) { return self.date_class ? Value(self.*field) : Value(); }

Owned interval_field(Period& self) {
    const Interval& interval = self.interval;
    return self.date_class ? Owned(make_interval(interval.span, interval.is_inverted, interval.total_days)) : Owned();
}

Owned get_start(Object* self) {
    if (!self->native<Period>().start) throw_uninitialized(self);
    return date_field<&Period::start>(period_of(self));
}
Owned get_interval(Object* self) { return interval_field(period_of(self)); }

std::optional<int64_t> get_recurrences(Period& self) {
    const int64_t count = self.recurrences - self.includes_start - self.includes_end;
    return count ? std::optional(count) : std::nullopt;
}

ArrayRc own_fields(Period& self) {
    return record_of({{"start", date_field<&Period::start>(self)},
                      {"current", date_field<&Period::current>(self)},
                      {"end", date_field<&Period::end>(self)},
                      {"interval", interval_field(self)},
                      {"recurrences", self.recurrences},
                      {"include_start_date", self.includes_start},
                      {"include_end_date", self.includes_end}});
}

ArrayRc view(Object* self) {
    Period& period = self->native<Period>();
    return period.date_class ? joined(mangled_properties(self), own_fields(period)) : mangled_properties(self);
}

ArrayRc serialize(Object* self) { return joined(own_fields(period_of(self)), mangled_properties(self)); }

void load(Object* self, Array* fields) {
    const auto field = [&](String* name, bool (*accepts)(Value)) {
        if (!accepts(fields->get(name))) throw_bad_serialization("DatePeriod");
        return fields->get(name);
    };
    const auto is_flag = [](Value value) { return value.is_bool(); };
    const auto moment = [&](String* name) {
        const Value date = field(name, [](Value value) {
            return value.is_null() || instance_of(value, builtin_class<"DateTimeInterface">());
        });
        return date.is_null() ? std::nullopt : std::optional(moment_of(date.as_object()));
    };
    // As in PHP, the fields before a bad one stay changed.
    Period& period = self->native<Period>();
    period.start = moment("start"_s);
    period.date_class = period.start ? fields->get("start"_s).as_object()->klass.get() : builtin_class<"DateTime">();
    period.end = moment("end"_s);
    period.current = moment("current"_s);
    if (!period.start && (period.end || period.current)) throw_bad_serialization("DatePeriod");
    period.interval = interval_of(field("interval"_s, [](Value value) {
                                      return instance_of(value, builtin_class<"DateInterval">());
                                  }).as_object());
    period.recurrences =
        field("recurrences"_s, [](Value value) { return value.is_int() && value.bits <= INT32_MAX; }).as_int();
    period.includes_start = field("include_start_date"_s, is_flag).as_bool();
    period.includes_end = field("include_end_date"_s, is_flag).as_bool();
}

void unserialize(Object* self, Array* fields) {
    load(self, fields);
    Period blank;
    restore_properties(self, fields, own_fields(blank));
}

Rc<Object> set_state(Array* fields) {
    Rc<Object> period = instantiate(builtin_class<"DatePeriod">());
    return load(period, fields), period;
}

class PeriodIterator final : public ObjectIterator {
public:
    explicit PeriodIterator(Object* period) : period_(period) { rewind(); }

    void rewind() override {
        state().current = at_ = state().start.value_or(at_);
        if (!state().includes_start) next();
        index_ = 0;
    }
    bool valid() override {
        if (!state().end) return index_ < state().recurrences;
        return state().includes_end ? at_ <= *state().end : at_ < *state().end;
    }
    Owned current() override { return make_date(state().date_class->ancestors[0], at_); }
    Owned key() override { return index_; }
    void next() override {
        state().interval.move(at_, false);
        state().current = at_;
        ++index_;
    }
    void visit_values(ValueVisitor visit) override { visit(period_); }

private:
    Period& state() const { return period_->native<Period>(); }

    Rc<Object> period_;
    Moment at_;
    int64_t index_ = 0;
};

Rc<Object> get_iterator(Object* self) {
    if (!self->native<Period>().start) throw_uninitialized(builtin_class<"DatePeriod">());
    return make_internal_iterator(std::make_unique<PeriodIterator>(self));
}

constexpr BuiltinFunction methods[] = {
    method<from_text>("static createFromISO8601String(string $specification, int $options = 0): static"),
    method<construct>("__construct($start, $interval = UNKNOWN, $end = UNKNOWN, $options = UNKNOWN)"),
    method<get_start>("getStartDate(): tentative DateTimeInterface"),
    method<date_field<&Period::end>>("getEndDate(): tentative ?DateTimeInterface"),
    method<get_interval>("getDateInterval(): tentative DateInterval"),
    method<get_recurrences>("getRecurrences(): tentative ?int"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    wakeup_method<load>(),
    function<set_state>("static __set_state(array $array): tentative DatePeriod"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr const char* properties[] = {
    "virtual public ?DateTimeInterface $start", "virtual public ?DateTimeInterface $current",
    "virtual public ?DateTimeInterface $end",   "virtual public ?DateInterval $interval",
    "virtual public int $recurrences",          "virtual public bool $include_start_date",
    "virtual public bool $include_end_date",
};
constexpr BuiltinFunction getters[] = {
    method<date_field<&Period::start>>("start(): ?DateTimeInterface"),
    method<date_field<&Period::current>>("current(): ?DateTimeInterface"),
    method<date_field<&Period::end>>("end(): ?DateTimeInterface"),
    method<interval_field>("interval(): ?DateInterval"),
    method<plain_field<&Period::recurrences>>("recurrences(): ?int"),
    method<plain_field<&Period::includes_start>>("include_start_date(): ?bool"),
    method<plain_field<&Period::includes_end>>("include_end_date(): ?bool"),
};
constexpr BuiltinConstant options[] = {constant("EXCLUDE_START_DATE", ExcludeStart),
                                       constant("INCLUDE_END_DATE", IncludeEnd)};
constexpr ObjectHandlers handlers = handlers_for<Period>(nullptr, view);
constexpr BuiltinClass classes[] = {
    BuiltinClass("class DatePeriod implements IteratorAggregate")
        .with(methods)
        .with(properties)
        .with_getters(getters)
        .with(options)
        .with_state<Period>(handlers),
};
ZOU_BUILTINS("date", .classes = classes);

} // namespace

} // namespace zou::date
