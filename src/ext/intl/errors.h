// How intl's functions fail. They throw a `Failure`, which "ext/intl/forms.h" turns into what the program sees.
#pragma once

#include "value/string.h"

#include <string>
#include <unicode/utypes.h>

namespace zou::intl {

/// How the latest operation went. Each object has one, and so has the request.
struct LastError {
    UErrorCode code = U_ZERO_ERROR;
    std::string message;

    void clear() { code = U_ZERO_ERROR, message.clear(); }
    /// "f(): What failed: U_PARSE_ERROR"
    std::string text() const;
};

LastError& last_error();
/// "f(): ..."
std::string with_function_name(std::string_view message);

struct Failure {
    UErrorCode code;
    std::string message;
    bool is_private = false; ///< Only the object hears of it.
};

[[noreturn]] void fail(UErrorCode code, std::string_view message);
[[noreturn]] inline void fail(std::string_view message) { fail(U_ILLEGAL_ARGUMENT_ERROR, message); }
inline void check(UErrorCode code, std::string_view message) {
    if (U_FAILURE(code)) fail(code, message);
}

/// Records the failure, then warns or throws as the settings ask; a constructor always throws. The result is null if
/// the running function's type allows that, and otherwise false.
Value report(const Failure& failure, LastError* of_object = nullptr);
/// The IntlException "f(): ...", whatever the settings are.
[[noreturn]] void throw_intl_exception(std::string_view message);

} // namespace zou::intl
