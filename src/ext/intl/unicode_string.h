// The strings of ICU's C++ API. "ext/intl/icu.h" says why they must not be made by their default constructor.
#pragma once

#include "ext/intl/icu.h"

#include <unicode/unistr.h>

namespace zou::intl {

inline icu::UnicodeString to_unicode(TextView text = u"") { return {text.data(), length_of(text)}; }
inline Text to_text(const icu::UnicodeString& text) { return {text.getBuffer(), static_cast<size_t>(text.length())}; }

/// For the methods that write to a string: `written([&](auto& out) { zone.getID(out); })`.
Text written(auto write) {
    icu::UnicodeString text = to_unicode();
    write(text);
    return to_text(text);
}

} // namespace zou::intl
