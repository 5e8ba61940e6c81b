// Reading lines from a terminal, with editing and history.
#include "runtime/builtin.h"
#include "runtime/output.h"

#include <editline/readline.h>
#include <langinfo.h>

#include <clocale>
#include <cstdlib>

namespace zou {

namespace {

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

Rc<String> read_line(String* prompt) {
    flush_output();
    const TerminalLocale locale;
    char* line = readline(prompt ? prompt->data() : nullptr);
    std::fflush(stdout);
    Rc<String> result = line ? String::make(line) : nullptr;
    std::free(line);
    return result;
}

bool readline_add_history(String* line) {
    const TerminalLocale locale;
    return add_history(line->data()), true;
}

bool readline_clear_history() {
    const TerminalLocale locale;
    using_history();
    return clear_history(), true;
}

ArrayRc readline_list_history() {
    const TerminalLocale locale;
    using_history();
    ArrayRc lines;
    for (int i = 0; i < history_length; ++i) {
        if (const HIST_ENTRY* entry = history_get(history_base + i)) lines.append(String::make(entry->line));
    }
    return lines;
}

template <int (*transfer)(const char*)> bool transfer_history(Path filename) {
    const TerminalLocale locale;
    return transfer(filename.empty() ? nullptr : filename.c_str()) == 0;
}

constexpr BuiltinFunction functions[] = {
    function<read_line>("readline(?string $prompt = null): string|false"),
    function<readline_add_history>("readline_add_history(string $prompt): true"),
    function<readline_clear_history>("readline_clear_history(): true"),
    function<readline_list_history>("readline_list_history(): array"),
    function<transfer_history<read_history>>("readline_read_history(?string $filename = null): bool"),
    function<transfer_history<write_history>>("readline_write_history(?string $filename = null): bool"),
};
constexpr BuiltinConstant constants[] = {constant("READLINE_LIB", "libedit")};
ZOU_BUILTINS("readline", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
