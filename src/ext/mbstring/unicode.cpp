#include "ext/mbstring/unicode.h"

#include "ext/mbstring/encoding.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/errors.h"

#include <dlfcn.h>
#include <unicode/stringoptions.h>
#include <unicode/ucasemap.h>
#include <unicode/uchar.h>

namespace zou::mbstring {

namespace {

#define ZOU_QUOTE(name) #name
#define ZOU_ICU(name) reinterpret_cast<decltype(&(name))>(find(ZOU_QUOTE(name))) // ICU's macros add its version.

struct Icu {
    static void* find(const char* name) {
        void* library = dlopen("libicuuc.so." U_ICU_VERSION_SHORT, RTLD_LAZY);
        if (!library) throw_error("Cannot load ICU: {}", dlerror());
        return dlsym(library, name);
    }

    decltype(&u_toupper) to_upper = ZOU_ICU(u_toupper), to_lower = ZOU_ICU(u_tolower), to_title = ZOU_ICU(u_totitle);
    decltype(&u_foldCase) fold = ZOU_ICU(u_foldCase);
    decltype(&u_getIntPropertyValue) property = ZOU_ICU(u_getIntPropertyValue);
    decltype(&ucasemap_utf8ToUpper) text_to_upper = ZOU_ICU(ucasemap_utf8ToUpper),
                                    text_to_lower = ZOU_ICU(ucasemap_utf8ToLower),
                                    fold_text = ZOU_ICU(ucasemap_utf8FoldCase);
    decltype(&ucasemap_utf8ToTitle) text_to_title = ZOU_ICU(ucasemap_utf8ToTitle);
    UErrorCode status = U_ZERO_ERROR;
    UCaseMap* map = ZOU_ICU(ucasemap_open)("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, &status);
};

const Icu& icu() {
    static const Icu loaded;
    return loaded;
}

void append_fully_mapped(StringBuilder& out, std::string_view text, auto convert) {
    const auto room = static_cast<int32_t>(3 * text.size());
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size =
        convert(icu().map, out.extend(room), room, text.data(), static_cast<int32_t>(text.size()), &status);
    out.truncate(out.size() - room + std::min(size, room));
}

bool has(char32_t c, UProperty property) {
    if (c >= 0x80) return c != invalid_codepoint && icu().property(static_cast<UChar32>(c), property);
    return property == UCHAR_CASED ? is_alpha(static_cast<char>(c)) : c && std::strchr("'.:^`", static_cast<char>(c));
}

void append_simply_mapped(StringBuilder& out, char32_t c, Case mode) {
    if (c == invalid_codepoint) return static_cast<void>(out += malformed_mark);
    const bool raises = mode == Case::SimpleUpper || mode == Case::SimpleTitle;
    if (c < 0x80)
        return static_cast<void>(out += raises ? to_upper(static_cast<char>(c)) : to_lower(static_cast<char>(c)));
    const auto code = static_cast<UChar32>(c);
    if (mode == Case::SimpleFold) return append_utf8(out, icu().fold(code, U_FOLD_CASE_DEFAULT));
    append_utf8(out, (mode == Case::SimpleUpper ? icu().to_upper : raises ? icu().to_title : icu().to_lower)(code));
}

/// A word starts at a letter that follows no letter, apostrophes and marks aside.
void append_titled(StringBuilder& out, std::string_view text, bool is_full) {
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
        for (bool is_in_word = false; end < text.size();) {
            const char32_t c = read_utf8(text, end);
            if (!has(c, UCHAR_CASE_IGNORABLE)) is_in_word = has(c, UCHAR_CASED);
            if (!is_in_word) break;
        }
        const std::string_view word = text.substr(start, end - start);
        if (is_full && ascii_prefix_size(word) < word.size()) {
            append_fully_mapped(out, word, icu().text_to_title);
            continue;
        }
        for (size_t at = 0; at < word.size();) {
            const Case mode = at == 0 ? Case::SimpleTitle : Case::SimpleLower;
            append_simply_mapped(out, read_utf8(word, at), mode);
        }
    }
}

} // namespace

Rc<String> change_case(String* string, Case mode) {
    const std::string_view text = string->view();
    const bool is_title = mode == Case::Title || mode == Case::SimpleTitle;
    if (!is_title && ascii_prefix_size(text) == text.size()) {
        return mode == Case::Upper || mode == Case::SimpleUpper ? uppercase(string) : lowercase(string);
    }
    StringBuilder out;
    if (is_title) {
        append_titled(out, text, mode == Case::Title);
    } else if (mode <= Case::Fold) {
        append_fully_mapped(out, text,
                            mode == Case::Upper   ? icu().text_to_upper
                            : mode == Case::Lower ? icu().text_to_lower
                                                  : icu().fold_text);
    } else {
        for (size_t at = 0; at < text.size();) append_simply_mapped(out, read_utf8(text, at), mode);
    }
    return out.finish();
}

int width_of(char32_t codepoint) {
    if (codepoint < 0x1100 || codepoint == invalid_codepoint) return 1;
    const int width = icu().property(static_cast<UChar32>(codepoint), UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

} // namespace zou::mbstring
