#include "ext/intl/icu.h"

#include "runtime/builtin.h"
#include "value/upcalls.h"

#include <unicode/ustring.h>

namespace zou::intl {

Text to_utf16(std::string_view bytes, std::string_view message) {
    Text text(length_of(bytes), 0);
    int32_t length = 0;
    checked(message, u_strFromUTF8, text.data(), length_of(text), &length, bytes.empty() ? "" : bytes.data(),
            length_of(bytes));
    text.resize(length);
    return text;
}

Rc<String> to_utf8(TextView text) {
    if (text.empty()) return String::empty();
    int32_t size = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8(nullptr, 0, &size, text.data(), length_of(text), &status);
    reserve_memory(size);
    Rc<String> bytes = String::allocate(size);
    checked("Error converting value to UTF-8", u_strToUTF8, bytes->mutable_data(), size, nullptr, text.data(),
            length_of(text));
    bytes->set_flag(String::known_utf8);
    return bytes;
}

UChar32 only_character_of(std::string_view bytes, std::string_view message, std::string_view if_malformed) {
    UChar32 character = 0;
    int32_t at = 0;
    if (!bytes.empty()) U8_NEXT(bytes.data(), at, length_of(bytes), character);
    if (at == 0 || at != length_of(bytes)) fail(message);
    if (character < 0) fail(if_malformed);
    return character;
}

ArrayRc list_of(UEnumeration* names) {
    const Handle<UEnumeration, uenum_close> owner(names);
    ArrayRc list;
    while (const char* name = checked("Error fetching next iteration element", uenum_next, names, nullptr))
        list.append(String::make(name));
    return list;
}

std::string describe(const UParseError& place) {
    std::string text;
    const auto add = [&](std::string_view part) { text.append(text.empty() ? "parse error " : ", ").append(part); };
    if (place.line > 0) add(fmt::format("on line {}", place.line));
    if (place.offset >= 0) add(fmt::format("{}offset {}", text.empty() ? "at " : "", place.offset));
    if (*place.preContext) add(fmt::format("after \"{}\"", to_utf8(place.preContext)->view()));
    if (*place.postContext) add(fmt::format("before or at \"{}\"", to_utf8(place.postContext)->view()));
    return text.empty() ? "no parse error" : text;
}

uint32_t argument_number(uint32_t in_method) {
    const Function* function = request.frame->function;
    const bool takes_object = !function->scope && function->builtin->native->parameters[0] == NativeType::Object;
    return in_method + takes_object;
}

int32_t narrowed(int64_t number, uint32_t number_in_method) {
    if (!std::in_range<int32_t>(number))
        throw_argument_error(argument_number(number_in_method), "must be between {} and {}", INT32_MIN, INT32_MAX);
    return static_cast<int32_t>(number);
}

} // namespace zou::intl
