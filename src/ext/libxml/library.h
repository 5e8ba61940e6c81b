// Calling libxml2: its strings, its handles, and the rules for its diagnostics and callbacks.
#pragma once

#include "ext/c_callbacks.h"
#include "runtime/builtin.h"

#define U_SHOW_CPLUSPLUS_API 0 // libxml2's headers include ICU's.
#include <libxml/tree.h>

#include <climits>

namespace zou::xml {

/// A NUL follows the text, as it follows that of every `String`.
inline const xmlChar* bytes(std::string_view text) { return reinterpret_cast<const xmlChar*>(text.data()); }
/// Null for null.
inline const xmlChar* bytes(const String* text) { return text ? bytes(text->view()) : nullptr; }
inline const xmlChar* bytes_unless_empty(std::string_view text) { return text.empty() ? nullptr : bytes(text); }
inline const xmlChar* bytes_unless_empty(const String* text) { return text && text->size() ? bytes(text) : nullptr; }
inline const char* chars(const xmlChar* text) { return reinterpret_cast<const char*>(text); }
/// Empty for null.
inline std::string_view view(const xmlChar* text) { return text ? chars(text) : ""; }
inline Rc<String> string_of(const xmlChar* text) { return String::make(view(text)); }
inline Owned string_or_null(const xmlChar* text) { return text ? Owned(string_of(text)) : Owned(); }
/// The length of a text for libxml2. Throws if it is too long.
int length_of(std::string_view text);

template <auto release> struct Releaser {
    void operator()(auto* pointer) const { release(pointer); }
};
template <class T, auto release> using Handle = std::unique_ptr<T, Releaser<release>>;

inline void free_bytes(const void* block) { xmlFree(const_cast<void*>(block)); }

/// A string that libxml2 has allocated for the caller.
class Text : public Handle<xmlChar, free_bytes> {
public:
    explicit Text(xmlChar* text = nullptr) : unique_ptr(text) {}

    std::string_view view() const { return xml::view(get()); }
    Rc<String> string() const { return string_of(get()); }
    Owned string_or_null() const { return xml::string_or_null(get()); }
};

/// Prepares libxml2 for this request. `guarded` does so too.
void start_library();

/// See `guarded`.
class Guard {
public:
    Guard();
    Guard(const Guard&) = delete;
    ~Guard();
    void report();

private:
    bool has_reported_ = false;
};

/// Makes calls of libxml2 that may report errors or call back. Its warnings are raised once it has returned, so that
/// no error handler runs in the middle of it, and then what a callback has thrown unwinds.
template <class Calls> auto guarded(Calls calls) {
    Guard guard;
    auto result = calls();
    guard.report();
    return result;
}

/// Raises the warnings that libxml2 has given so far, for a callback that is about to run PHP code.
void raise_queued_warnings();
/// Gives a message as if libxml2 had: to `libxml_get_errors`, or as a warning.
void report_error(std::string_view message);
void report_error_at(std::string message, std::string_view file, int line, int column);

/// Handlers for libxml2's contexts.
[[gnu::format(printf, 2, 3)]] void on_error(void* unused, const char* format, ...);
/// These two add the place that the parser is at.
[[gnu::format(printf, 2, 3)]] void on_parser_error(void* parser, const char* format, ...);
[[gnu::format(printf, 2, 3)]] void on_parser_warning(void* parser, const char* format, ...);

} // namespace zou::xml
