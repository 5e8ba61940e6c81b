// UConverter.
#include "ext/c_callbacks.h"
#include "ext/intl/forms.h"
#include "ext/standard/utf8.h"

#include <unicode/ucnv.h>

namespace zou::intl {

namespace {

using Pointer = Handle<UConverter, ucnv_close>;

[[noreturn]] void fail_with(UErrorCode status) {
    fail(status, fmt::format("returned error {}: {}", int{status}, u_errorName(status)));
}

template <class F, class... A> void must(F function, A... arguments) {
    UErrorCode status = U_ZERO_ERROR;
    function(arguments..., &status);
    if (U_FAILURE(status)) fail_with(status);
}

Pointer copy_of(const Pointer& converter) {
    return Pointer(converter ? checked("", ucnv_clone, converter.get()) : nullptr);
}

struct Converter {
    LastError error;
    Pointer source, destination;

    void copy_from(Converter& other) { source = copy_of(other.source), destination = copy_of(other.destination); }
};

Pointer open(const char* name, bool is_for_object = true) {
    UErrorCode status = U_ZERO_ERROR;
    // `ucnv_open` itself is cut off, for the sake of libxml2.
    Pointer converter(ucnv_openU(Text(name, name + std::strlen(name)).c_str(), &status));
    if (U_FAILURE(status) && is_for_object) fail_with(status);
    if (U_FAILURE(status))
        fail(status, fmt::format("Error setting encoding: {} - {}", int{status}, u_errorName(status)));
    if (status == U_AMBIGUOUS_ALIAS_WARNING) {
        const char* chosen = checked("", ucnv_getName, converter.get());
        last_error() = {status, with_function_name(fmt::format("Ambiguous encoding specified, using {}", chosen))};
    }
    return converter;
}

void construct(Converter& self, String* destination, String* source) {
    self.source = open(source ? source->data() : "utf-8");
    self.destination = open(destination ? destination->data() : "utf-8");
}

using Side = Pointer Converter::*;

template <Side side> bool set_encoding(Converter& self, String* name) { return self.*side = open(name->data()), true; }
template <Side side> Owned get_encoding(Converter& self) {
    return self.*side ? String::make(checked("", ucnv_getName, (self.*side).get())) : Owned();
}
template <Side side> Value get_type(Converter& self) {
    return self.*side ? Value(int64_t{ucnv_getType((self.*side).get())}) : Value();
}

void set_substitute(const Pointer& converter, std::string_view bytes) {
    if (bytes.size() > INT8_MAX) fail_with(U_ILLEGAL_ARGUMENT_ERROR);
    must(ucnv_setSubstChars, converter.get(), bytes.data(), static_cast<int8_t>(bytes.size()));
}

bool set_substitutes(Converter& self, std::string_view bytes) {
    if (!self.destination || !self.source)
        fail(U_INVALID_STATE_ERROR, "Destination Converter has not been initialized yet");
    return set_substitute(self.destination, bytes), set_substitute(self.source, bytes), true;
}

Owned get_substitute(Converter& self) {
    if (!self.source) return {};
    char bytes[INT8_MAX];
    int8_t size = sizeof bytes;
    must(ucnv_getSubstChars, self.source.get(), bytes, &size);
    return String::make({bytes, static_cast<size_t>(size)});
}

/// What the two callbacks do unless they are overridden.
template <class Unit> Owned substitute(Converter& self, int64_t reason, Value, Unit, ByReference error) {
    if (reason < UCNV_UNASSIGNED || reason > UCNV_IRREGULAR) return {};
    error.assign(0);
    return get_substitute(self);
}

/// Passes each int and string of what a callback has returned to `write`.
void for_each_piece(Value answer, FunctionRef<void(Value)> write) {
    check_stack();
    if (answer.is_int() || answer.is_string()) write(answer);
    if (!answer.is_array()) return;
    for (const auto entry : *answer.as_array()) for_each_piece(entry.value.deref(), write);
}

/// Calls the method with the status by reference.
void ask(const void* object, String* method, int64_t reason, Value source, Value fault, UErrorCode* status,
         FunctionRef<void(Value)> write) {
    const Rc<Reference> error = Reference::make(int64_t{*status});
    const Owned answer =
        call_named(static_cast<Object*>(const_cast<void*>(object)), method, reason, source, fault, error);
    if (error->value.is_int() && error->value.as_int() == U_ZERO_ERROR) *status = U_ZERO_ERROR;
    for_each_piece(answer, write);
}

void on_bad_bytes(const void* object, UConverterToUnicodeArgs* state, const char* bytes, int32_t size,
                  UConverterCallbackReason reason, UErrorCode* status) {
    if (reason > UCNV_IRREGULAR) return;
    run_callback([&] {
        ask(object, "toucallback"_s, reason, String::make({state->source, state->sourceLimit}),
            String::make({bytes, static_cast<size_t>(size)}), status, [&](Value piece) {
                Text text;
                if (piece.is_string() && is_valid_utf8(piece.as_string())) text = to_utf16(piece.as_string()->view());
                if (piece.is_int() && piece.as_int() >= 0 && piece.as_int() <= 0x10ffff) {
                    const auto character = static_cast<UChar32>(piece.as_int());
                    text = U_IS_BMP(character) ? Text(1, static_cast<char16_t>(character))
                                               : Text{U16_LEAD(character), U16_TRAIL(character)};
                }
                // ICU has little room for what does not fit, so that is left to the next attempt.
                if (std::ssize(text) > state->targetLimit - state->target) *status = U_BUFFER_OVERFLOW_ERROR;
                if (U_SUCCESS(*status)) state->target = std::ranges::copy(text, state->target).out;
            });
    });
}

void on_bad_character(const void* object, UConverterFromUnicodeArgs* state, const char16_t*, int32_t, UChar32 character,
                      UConverterCallbackReason reason, UErrorCode* status) {
    if (reason > UCNV_IRREGULAR) return;
    run_callback([&] {
        ArrayRc source;
        source.append(character);
        ask(object, "fromucallback"_s, reason, source, character, status, [&](Value piece) {
            const char byte = static_cast<char>(piece.as_int());
            const std::string_view bytes = piece.is_int() ? std::string_view(&byte, 1) : piece.as_string()->view();
            if (std::ssize(bytes) > state->targetLimit - state->target) *status = U_BUFFER_OVERFLOW_ERROR;
            if (U_SUCCESS(*status)) state->target = std::ranges::copy(bytes, state->target).out;
        });
    });
}

/// Runs `ucnv_toUnicode` or `ucnv_fromUnicode`, afresh with more room until the result fits.
template <class Result, class Step, class Source>
Result converted(Step step, UConverter* converter, const Source& source) {
    for (Result result(2 * source.size() + 64, 0);; result.resize(4 * static_cast<size_t>(length_of(result)))) {
        auto* target = result.data();
        const auto* from = source.data();
        UErrorCode status = U_ZERO_ERROR;
        ucnv_reset(converter);
        step(converter, &target, target + result.size(), &from, from + length_of(source), nullptr, true, &status);
        check_pending_exception();
        if (status == U_BUFFER_OVERFLOW_ERROR) continue;
        if (U_FAILURE(status)) fail_with(status);
        return result.resize(target - result.data()), result;
    }
}

std::string convert_between(const Pointer& from, const Pointer& to, std::string_view bytes) {
    return converted<std::string>(ucnv_fromUnicode, to.get(), converted<Text>(ucnv_toUnicode, from.get(), bytes));
}

std::string convert(Converter& self, std::string_view bytes, bool is_reversed) {
    if (!self.source || !self.destination) fail(U_INVALID_STATE_ERROR, "Internal converters not initialized");
    const Pointer &from = is_reversed ? self.destination : self.source,
                  &to = is_reversed ? self.source : self.destination;
    const Object* object = Object::of_native(self);
    if (object->klass == builtin_class<"UConverter">()) return convert_between(from, to, bytes);
    // The callbacks of a subclass may change the object's converters, so copies do the work.
    const Pointer reader = copy_of(from), writer = copy_of(to);
    must(ucnv_setToUCallBack, reader.get(), on_bad_bytes, object, nullptr, nullptr);
    must(ucnv_setFromUCallBack, writer.get(), on_bad_character, object, nullptr, nullptr);
    return convert_between(reader, writer, bytes);
}

std::string transcode(std::string_view bytes, String* destination, String* source, Array* options) {
    const Pointer from = open(source->data(), false), to = open(destination->data(), false);
    for (const auto& [converter, key] : {std::pair(&from, "from_subst"_s), std::pair(&to, "to_subst"_s)}) {
        const Value substitute = options ? options->get(key) : Value();
        if (substitute.is_string()) set_substitute(*converter, substitute.as_string()->view());
    }
    return convert_between(from, to, bytes);
}

ArrayRc available() { return list_of(checked("", ucnv_openAllNames)); }

ArrayRc aliases(String* name) {
    ArrayRc list;
    const uint16_t count = checked("", ucnv_countAliases, name->data());
    for (uint16_t i = 0; i < count; ++i) list.append(String::make(checked("", ucnv_getAlias, name->data(), i)));
    return list;
}

ArrayRc standards() {
    ArrayRc list;
    for (uint16_t i = 0; i < ucnv_countStandards(); ++i) list.append(String::make(checked("", ucnv_getStandard, i)));
    return list;
}

#define REASON(name) constant("REASON_" #name, UCNV_##name)
#define NAMED(name) constant(#name, UCNV_##name)
/// The reasons come first, in the order of their values.
constexpr BuiltinConstant constants[] = {
    REASON(UNASSIGNED),
    REASON(ILLEGAL),
    REASON(IRREGULAR),
    REASON(RESET),
    REASON(CLOSE),
    REASON(CLONE),
    NAMED(UNSUPPORTED_CONVERTER),
    NAMED(SBCS),
    NAMED(DBCS),
    NAMED(MBCS),
    NAMED(LATIN_1),
    NAMED(UTF8),
    NAMED(UTF16_BigEndian),
    NAMED(UTF16_LittleEndian),
    NAMED(UTF32_BigEndian),
    NAMED(UTF32_LittleEndian),
    NAMED(EBCDIC_STATEFUL),
    NAMED(ISO_2022),
    NAMED(LMBCS_1),
    NAMED(LMBCS_2),
    NAMED(LMBCS_3),
    NAMED(LMBCS_4),
    NAMED(LMBCS_5),
    NAMED(LMBCS_6),
    NAMED(LMBCS_8),
    NAMED(LMBCS_11),
    NAMED(LMBCS_16),
    NAMED(LMBCS_17),
    NAMED(LMBCS_18),
    NAMED(LMBCS_19),
    NAMED(LMBCS_LAST),
    NAMED(HZ),
    NAMED(SCSU),
    NAMED(ISCII),
    NAMED(US_ASCII),
    NAMED(UTF7),
    NAMED(BOCU1),
    NAMED(UTF16),
    NAMED(UTF32),
    NAMED(CESU8),
    NAMED(IMAP_MAILBOX),
};
#undef REASON
#undef NAMED

const char* reason_text(int64_t reason) {
    if (reason < UCNV_UNASSIGNED || reason > UCNV_CLONE)
        throw_argument_error(1, "must be a UConverter::REASON_* constant");
    return constants[reason].name;
}

constexpr Side source = &Converter::source, destination = &Converter::destination;
constexpr Forms operations[] = {
    only_method<construct>("__construct(?string $destination_encoding = null, ?string $source_encoding = null)"),
    only_method<convert>("convert(string $str, bool $reverse = false): tentative string|false"),
    only_method<substitute<int64_t>>(
        "fromUCallback(int $reason, array $source, int $codePoint, &$error): tentative array|string|int|null"),
    only_method<aliases>("static getAliases(string $name): tentative array|false|null"),
    only_method<available>("static getAvailable(): tentative array"),
    only_method<get_encoding<destination>>("getDestinationEncoding(): tentative string|false|null"),
    only_method<get_type<destination>>("getDestinationType(): tentative int|false|null"),
    only_method<error_code<Converter>, false>("getErrorCode(): tentative int"),
    only_method<error_message<Converter>, false>("getErrorMessage(): tentative ?string"),
    only_method<get_encoding<source>>("getSourceEncoding(): tentative string|false|null"),
    only_method<get_type<source>>("getSourceType(): tentative int|false|null"),
    only_method<standards>("static getStandards(): tentative ?array"),
    only_method<get_substitute>("getSubstChars(): tentative string|false|null"),
    only_method<reason_text>("static reasonText(int $reason): tentative string"),
    only_method<set_encoding<destination>>("setDestinationEncoding(string $encoding): tentative bool"),
    only_method<set_encoding<source>>("setSourceEncoding(string $encoding): tentative bool"),
    only_method<set_substitutes>("setSubstChars(string $chars): tentative bool"),
    only_method<substitute<String*>>(
        "toUCallback(int $reason, string $source, string $codeUnits, &$error): tentative array|string|int|null"),
    only_method<transcode>("static transcode(string $str, string $toEncoding, string $fromEncoding, ?array $options = "
                           "null): tentative string|false"),
};
constexpr BuiltinClass classes[] = {
    intl_class<Converter>("class UConverter").with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

} // namespace zou::intl
