// IntlBreakIterator, its two subclasses, and IntlPartsIterator.
#include "ext/core/internal_iterator.h"
#include "ext/intl/forms.h"
#include "ext/intl/iterator.h"
#include "ext/intl/locale.h"
#include "ext/intl/unicode_string.h"
#include "ext/standard/records.h"
#include "ext/standard/utf8.h"
#include "runtime/conversions.h"

#include <unicode/rbbi.h>

namespace zou::intl {

namespace {

using icu::BreakIterator;
using icu::RuleBasedBreakIterator;

enum PartKey : int64_t { key_sequential, key_left, key_right };

struct Breaks : Holder<"BreakIterator", std::unique_ptr<BreakIterator>> {
    Rc<String> text; ///< ICU reads it in place.
    int64_t last_character = -1;

    void copy_from(Breaks& other) {
        handle.reset(other.original_of_clone()->clone());
        text = other.text;
        last_character = other.last_character;
    }
    /// All that ICU makes are of this class.
    RuleBasedBreakIterator& rules() const { return *static_cast<RuleBasedBreakIterator*>(get()); }
    /// Notes the character that a step has passed, and gives the position.
    int64_t stepped(int32_t position, bool is_forward) {
        last_character = -1;
        if (!text || position == BreakIterator::DONE) return position;
        const auto* bytes = reinterpret_cast<const uint8_t*>(text->data());
        int32_t at = position;
        if (is_forward && at > 0) U8_PREV_OR_FFFD(bytes, 0, at, last_character);
        if (!is_forward && at < length_of(*text)) U8_NEXT_OR_FFFD(bytes, at, length_of(*text), last_character);
        return position;
    }
};

Rc<Object> wrap(Class* klass, std::unique_ptr<BreakIterator> iterator) {
    Rc<Object> object = instantiate(klass);
    object->native<Breaks>().handle = std::move(iterator);
    return object;
}

template <auto make> Rc<Object> create(String* locale) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<BreakIterator> iterator(make(chosen_locale(locale).c_str(), status));
    check(status, "error creating BreakIterator");
    return wrap(builtin_class<"IntlRuleBasedBreakIterator">(), std::move(iterator));
}

std::unique_ptr<BreakIterator> compile(const Text& rules) {
    UParseError place{.offset = -1};
    UErrorCode status = U_ZERO_ERROR;
    auto iterator = std::make_unique<RuleBasedBreakIterator>(to_unicode(rules), place, status);
    if (U_SUCCESS(status)) return iterator;
    last_error().code = status;
    throw_intl_exception(fmt::format("unable to create RuleBasedBreakIterator from rules ({})", describe(place)));
}

Rc<Object> create_for_code_points() { return wrap(builtin_class<"IntlCodePointBreakIterator">(), compile(u".;")); }

/// ICU trusts compiled rules blindly, so only their source is taken from them. Their header says where that is.
std::string_view source_in(std::string_view compiled) {
    constexpr uint32_t magic = 0xb1a0;
    constexpr size_t start_word = 10, size_word = 11;
    uint32_t header[size_word + 1] = {};
    compiled.copy(reinterpret_cast<char*>(header), sizeof header);
    if (header[0] != magic || header[start_word] > compiled.size())
        throw_intl_exception("unable to create instance from compiled rules");
    return compiled.substr(header[start_word], header[size_word]);
}

void construct(Breaks& self, std::string_view rules, bool is_compiled) {
    self.expect_unconstructed("IntlRuleBasedBreakIterator");
    if (is_compiled) rules = source_in(rules);
    if (!is_valid_utf8(rules)) throw_intl_exception("rules were not a valid UTF-8 string");
    self.handle = compile(to_utf16(rules));
}

bool set_text(Breaks& self, String* string) {
    BreakIterator* iterator = self.get();
    UText text = UTEXT_INITIALIZER;
    checked("error opening UText", utext_openUTF8, &text, string->data(), length_of(*string));
    const Handle<UText, utext_close> owner(&text);
    checked("error calling BreakIterator::setText()", [&](UErrorCode* status) { iterator->setText(&text, *status); });
    self.text = string;
    self.last_character = -1;
    return true;
}

Owned get_text(Breaks& self) { return self.get(), self.text ? Owned(self.text) : Owned(); }
int64_t current(Breaks& self) { return self.get()->current(); }
int64_t first(Breaks& self) { return self.stepped(self.get()->first(), true); }
int64_t last(Breaks& self) { return self.stepped(self.get()->last(), false); }
int64_t previous(Breaks& self) { return self.stepped(self.get()->previous(), false); }
int64_t following(Breaks& self, int64_t offset) {
    return self.stepped(self.get()->following(narrowed(offset, 1)), true);
}
int64_t preceding(Breaks& self, int64_t offset) {
    return self.stepped(self.get()->preceding(narrowed(offset, 1)), false);
}
bool is_boundary(Breaks& self, int64_t offset) { return self.get()->isBoundary(narrowed(offset, 1)); }
int64_t last_character(Breaks& self) { return self.get(), self.last_character; }
int64_t rule_status(Breaks& self) { return self.get()->getRuleStatus(); }
Text get_rules(Breaks& self) { return to_text(self.rules().getRules()); }

int64_t next(Breaks& self, std::optional<int64_t> count) {
    return self.stepped(self.get()->next(narrowed(count.value_or(1), 1)), count.value_or(1) > 0);
}

const char* get_locale(Breaks& self, int64_t type) {
    if (type != ULOC_ACTUAL_LOCALE && type != ULOC_VALID_LOCALE) fail("invalid locale type");
    return checked("Call to ICU method has failed", [&](UErrorCode* status) {
        return self.get()->getLocaleID(static_cast<ULocDataLocaleType>(type), *status);
    });
}

ArrayRc rule_statuses(Breaks& self) {
    const auto fill = [&](int32_t* statuses, int32_t capacity, UErrorCode* status) {
        return self.get()->getRuleStatusVec(statuses, capacity, *status);
    };
    ArrayRc list;
    for (const int32_t status : filled<std::vector<int32_t>>("failed obtaining the status values", fill))
        list.append(status);
    return list;
}

std::string_view binary_rules(Breaks& self) {
    uint32_t size = 0;
    const uint8_t* bytes = self.rules().getBinaryRules(size);
    return {reinterpret_cast<const char*>(bytes), size};
}

/// Steps through the boundaries or, given a kind of key, through the texts between them.
class Stepper final : public ObjectIterator {
public:
    Stepper(Object* breaks, std::optional<PartKey> key) : breaks_(breaks), key_(key) {}

    Object* breaks() const { return breaks_; }

    void rewind() override {
        index_ = 0;
        right_ = first(state());
        if (key_) step();
    }
    bool valid() override { return right_ != BreakIterator::DONE; }
    Owned current() override {
        if (!valid() || !key_) return valid() ? Owned(right_) : Owned();
        return part_;
    }
    Owned key() override { return key_ == key_left ? left_ : key_ == key_right ? right_ : index_; }
    void next() override { ++index_, step(); }
    void visit_values(ValueVisitor visitor) override { visitor(breaks_); }

private:
    Breaks& state() const { return breaks_->native<Breaks>(); }
    void step() {
        left_ = intl::current(state());
        right_ = intl::next(state(), 1);
        if (key_ && valid()) part_ = String::make(state().text->view().substr(left_, right_ - left_));
    }

    Rc<Object> breaks_;
    Rc<String> part_;
    std::optional<PartKey> key_;
    int64_t index_ = 0, left_ = 0, right_ = BreakIterator::DONE;
};

Rc<Object> get_iterator(Object* breaks) {
    if (!breaks->native<Breaks>().handle) throw_new("Exception", "The BreakIterator is not properly constructed");
    return make_internal_iterator(std::make_unique<Stepper>(breaks, std::nullopt));
}

Rc<Object> get_parts(Object* breaks, Value type) {
    const int64_t key = to_int(type);
    if (key < key_sequential || key > key_right)
        throw_argument_error(1, "must be one of IntlPartsIterator::KEY_SEQUENTIAL, IntlPartsIterator::KEY_LEFT, or "
                                "IntlPartsIterator::KEY_RIGHT");
    breaks->native<Breaks>().get();
    return make_iterator(builtin_class<"IntlPartsIterator">(),
                         std::make_unique<Stepper>(breaks, static_cast<PartKey>(key)));
}

Object* breaks_of_parts(Object* parts) { return static_cast<Stepper&>(iterator_of(parts)).breaks(); }
int64_t status_of_part(Object* parts) { return rule_status(breaks_of_parts(parts)->native<Breaks>()); }
void refuse_construction(Object*) {
    throw_new("Exception", "An object of this type cannot be created with the new operator");
}

int compare_breaks(Object* a, Object* b) {
    const auto &left = a->native<Breaks>().handle, &right = b->native<Breaks>().handle;
    return (left && right ? *left == *right : !left && !right) ? 0 : 1;
}

ArrayRc describe_breaks(Object* object) {
    Breaks& self = object->native<Breaks>();
    if (!self.handle) return record_of({{"valid", false}});
    const BreakIterator& iterator = *self.handle;
    return record_of({{"valid", true}, {"text", get_text(self)}, {"type", String::make(typeid(iterator).name())}});
}

#define FOR_LOCALE "Instance(?string $locale = null): tentative ?IntlBreakIterator"
constexpr Forms operations[] = {
    only_method<create<BreakIterator::createCharacterInstance>>("static createCharacter" FOR_LOCALE),
    only_method<create_for_code_points>("static createCodePointInstance(): tentative IntlCodePointBreakIterator"),
    only_method<create<BreakIterator::createLineInstance>>("static createLine" FOR_LOCALE),
    only_method<create<BreakIterator::createSentenceInstance>>("static createSentence" FOR_LOCALE),
    only_method<create<BreakIterator::createTitleInstance>>("static createTitle" FOR_LOCALE),
    only_method<create<BreakIterator::createWordInstance>>("static createWord" FOR_LOCALE),
    {method<refuse_construction>("private __construct()")},
    only_method<current>("current(): tentative int"),
    only_method<first>("first(): tentative int"),
    only_method<following>("following(int $offset): tentative int"),
    only_method<error_code<Breaks>, false>("getErrorCode(): tentative int"),
    only_method<error_message<Breaks>, false>("getErrorMessage(): tentative string"),
    only_method<get_locale>("getLocale(int $type): tentative string|false"),
    {method<get_parts>("getPartsIterator(#[Unchecked] string $type = IntlPartsIterator::KEY_SEQUENTIAL): tentative "
                       "IntlPartsIterator")},
    only_method<get_text>("getText(): tentative ?string"),
    only_method<is_boundary>("isBoundary(int $offset): tentative bool"),
    only_method<last>("last(): tentative int"),
    only_method<next>("next(?int $offset = null): tentative int"),
    only_method<preceding>("preceding(int $offset): tentative int"),
    only_method<previous>("previous(): tentative int"),
    only_method<set_text>("setText(string $text): tentative bool"),
    {method<get_iterator>("getIterator(): Iterator")},
};
#undef FOR_LOCALE
constexpr Forms rule_operations[] = {
    only_method<construct>("__construct(string $rules, bool $compiled = false)"),
    only_method<binary_rules>("getBinaryRules(): tentative string|false"),
    only_method<get_rules>("getRules(): tentative string|false"),
    only_method<rule_status>("getRuleStatus(): tentative int"),
    only_method<rule_statuses>("getRuleStatusVec(): tentative array|false"),
};
constexpr BuiltinFunction code_point_methods[] = {method<last_character>("getLastCodePoint(): tentative int")};
constexpr BuiltinFunction part_methods[] = {
    method<breaks_of_parts>("getBreakIterator(): tentative IntlBreakIterator"),
    method<status_of_part>("getRuleStatus(): tentative int"),
};
#define NAMED(name) constant(#name, UBRK_##name)
constexpr BuiltinConstant constants[] = {
    NAMED(DONE),
    NAMED(WORD_NONE),
    NAMED(WORD_NONE_LIMIT),
    NAMED(WORD_NUMBER),
    NAMED(WORD_NUMBER_LIMIT),
    NAMED(WORD_LETTER),
    NAMED(WORD_LETTER_LIMIT),
    NAMED(WORD_KANA),
    NAMED(WORD_KANA_LIMIT),
    NAMED(WORD_IDEO),
    NAMED(WORD_IDEO_LIMIT),
    NAMED(LINE_SOFT),
    NAMED(LINE_SOFT_LIMIT),
    NAMED(LINE_HARD),
    NAMED(LINE_HARD_LIMIT),
    NAMED(SENTENCE_TERM),
    NAMED(SENTENCE_TERM_LIMIT),
    NAMED(SENTENCE_SEP),
    NAMED(SENTENCE_SEP_LIMIT),
};
#undef NAMED
constexpr BuiltinConstant part_keys[] = {constant("KEY_SEQUENTIAL", key_sequential), constant("KEY_LEFT", key_left),
                                         constant("KEY_RIGHT", key_right)};
constexpr ObjectHandlers handlers = handlers_for<Breaks>({.compare = compare_breaks, .debug_view = describe_breaks});
constexpr BuiltinClass classes[] = {
    intl_class<Breaks>("class IntlBreakIterator implements IteratorAggregate", handlers)
        .with(methods_of<operations>)
        .with(constants),
    intl_class<Breaks>("class IntlRuleBasedBreakIterator extends IntlBreakIterator", handlers)
        .with(methods_of<rule_operations>),
    intl_class<Breaks>("class IntlCodePointBreakIterator extends IntlBreakIterator", handlers).with(code_point_methods),
    BuiltinClass("class IntlPartsIterator extends IntlIterator")
        .with(part_methods)
        .with(part_keys)
        .with(modifier::not_serializable),
};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

} // namespace zou::intl
