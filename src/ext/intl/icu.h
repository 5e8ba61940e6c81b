// Calling ICU: its handles, its status codes and its strings.
//
// Its C API serves wherever it can. Named arguments of messages, the rules of time zones and the source of break rules
// are only in the C++ API. Since the library is loaded on first use, its functions can be called but its variables
// cannot be named: an inline constructor of one of its classes, which refers to a vtable, fails to link.
#pragma once

#include "ext/intl/errors.h"
#include "runtime/errors.h"
#include "value/array.h"

#include <algorithm>
#include <memory>
#include <unicode/parseerr.h>
#include <unicode/uenum.h>
#include <vector>

namespace zou::intl {

using Text = std::u16string;
using TextView = std::u16string_view;

template <auto close> struct Closer {
    void operator()(auto* handle) const { close(handle); }
};
template <class T, auto close> using Handle = std::unique_ptr<T, Closer<close>>;

/// The state of an object whose constructor opens one handle. Errors call its class `name`.
template <StringLiteral name, class Pointer> struct Holder {
    LastError error;
    Pointer handle;

    auto* get() const {
        if (!handle) throw_error("Found unconstructed {}", name.bytes);
        return handle.get();
    }
    auto* original_of_clone() const {
        if (!handle) throw_error("Cannot clone uninitialized {}", name.bytes);
        return handle.get();
    }
    void expect_unconstructed(std::string_view class_name = name.bytes) const {
        if (handle) throw_error("{} object is already constructed", class_name);
    }
};

/// The size of a string as ICU takes it.
int32_t length_of(const auto& text) {
    if (text.size() > INT32_MAX / 4) fail(U_BUFFER_OVERFLOW_ERROR, "string is too long");
    return static_cast<int32_t>(text.size());
}

/// Calls a function whose last parameter is the status, and fails with `message` if it does.
template <class F, class... A> auto checked(std::string_view message, F function, A... arguments) {
    UErrorCode status = U_ZERO_ERROR;
    if constexpr (std::is_void_v<decltype(function(arguments..., &status))>) {
        function(arguments..., &status);
        check(status, message);
    } else {
        const auto result = function(arguments..., &status);
        check(status, message);
        return result;
    }
}

/// The same for a function whose last parameters are a buffer, its capacity and the status, and which returns a length.
template <class Result = Text, class F, class... A>
Result filled(std::string_view message, F function, A... arguments) {
    Result result(120, 0);
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = function(arguments..., result.data(), length_of(result), &status);
    if (status == U_BUFFER_OVERFLOW_ERROR) {
        result.resize(static_cast<size_t>(length) + 1);
        length = function(arguments..., result.data(), length_of(result), &(status = U_ZERO_ERROR));
    }
    check(status, message);
    result.resize(std::clamp<size_t>(std::max(length, 0), 0, result.size()));
    return result;
}

/// Fails with `message` unless the bytes are UTF-8.
Text to_utf16(std::string_view bytes, std::string_view message = "Error converting input string to UTF-16");
Rc<String> to_utf8(TextView text);
/// The one character that the string must be. Fails with `message` if it has another number of them.
UChar32 only_character_of(std::string_view bytes, std::string_view message, std::string_view if_malformed);

/// Lists the strings, and closes the enumeration.
ArrayRc list_of(UEnumeration* names);
/// "parse error at offset 3, after ..."
std::string describe(const UParseError& place);

/// The number that an argument has in the running function, given that in the method.
uint32_t argument_number(uint32_t in_method);
/// Throws a ValueError if the argument does not fit.
int32_t narrowed(int64_t number, uint32_t number_in_method);

} // namespace zou::intl
