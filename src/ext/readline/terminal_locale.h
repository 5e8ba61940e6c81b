#pragma once

#include <clocale>
#include <langinfo.h>
#include <string_view>

namespace zou {

/// libedit decodes what is typed by the locale, so it gets the user's, or else UTF-8, while it runs.
class TerminalLocale {
public:
    TerminalLocale() {
        static const locale_t chosen = [] {
            const locale_t users = newlocale(LC_CTYPE_MASK, "", nullptr);
            const bool is_plain = !users || std::string_view(nl_langinfo_l(CODESET, users)) == "ANSI_X3.4-1968";
            return is_plain ? newlocale(LC_CTYPE_MASK, "C.UTF-8", users) : users;
        }();
        previous_ = uselocale(chosen);
    }
    TerminalLocale(const TerminalLocale&) = delete;
    TerminalLocale& operator=(const TerminalLocale&) = delete;
    ~TerminalLocale() { uselocale(previous_); }

private:
    locale_t previous_;
};

} // namespace zou
