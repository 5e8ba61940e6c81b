// Reading lines from a terminal, with editing and history.
#include "base/ascii.h"
#include "ext/readline/terminal_locale.h"
#include "ext/standard/records.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

#include <editline/readline.h>

#include <cstdlib>
#include <vector>

namespace zou {

namespace {

struct Callbacks {
    Callable completion, line_handler;
    std::vector<std::string> completions;

    Callbacks() = default;
    Callbacks(const Callbacks&) = delete;
    Callbacks& operator=(const Callbacks&) = delete;
    ~Callbacks() {
        if (line_handler) rl_callback_handler_remove();
        rl_attempted_completion_function = nullptr;
    }
};
constexpr RequestLocal<Callbacks> callbacks;

/// For libedit's callbacks, which nothing may unwind through. An exception stays pending.
void run_contained(FunctionRef<void()> action) {
    try {
        if (!request.exception) action();
    } catch (Unwind) { // NOLINT(bugprone-empty-catch)
    }
    flush_output();
}

char** complete(const char* word, int start, int end) {
    callbacks->completions.clear();
    run_contained([&] {
        const Owned offered = call(Callable(callbacks->completion), String::make(word), start, end);
        if (!offered.is_array()) return;
        rl_attempted_completion_over = 1;
        for (const auto entry : *offered.as_array()) {
            if (const Rc<String> text = to_string(entry.value); text->view().starts_with(word))
                callbacks->completions.emplace_back(text->view());
        }
    });
    return rl_completion_matches(word, [](const char*, int index) {
        return index < std::ssize(callbacks->completions) ? strdup(callbacks->completions[index].c_str()) : nullptr;
    });
}

bool readline_completion_function(const Callable& callback) {
    callbacks->completion = callback;
    rl_attempted_completion_function = complete;
    return true;
}

bool readline_callback_handler_remove() {
    if (!std::exchange(callbacks->line_handler, {})) return false;
    return rl_callback_handler_remove(), true;
}

bool readline_callback_handler_install(String* prompt, const Callable& callback) {
    readline_callback_handler_remove();
    callbacks->line_handler = callback;
    flush_output();
    const TerminalLocale locale;
    rl_callback_handler_install(prompt->data(), [](char* line) {
        const Owned text = line ? Owned(String::make(line)) : Owned();
        std::free(line);
        run_contained([&] { call(Callable(callbacks->line_handler), text); });
    });
    std::fflush(stdout);
    return true;
}

template <auto action> void on_terminal() {
    flush_output();
    const TerminalLocale locale;
    using_history(); // It starts the editor.
    action();
    std::fflush(stdout);
}

void readline_callback_read_char() {
    if (callbacks->line_handler) on_terminal<rl_callback_read_char>();
}

Owned readline_info(String* name, Value value) {
    const auto text = [](const char* bytes) { return String::make(bytes ? bytes : ""); };
    const ArrayRc info = record_of({{"line_buffer", text(rl_line_buffer)},
                                    {"point", rl_point},
                                    {"end", rl_end},
                                    {"library_version", text(rl_library_version)},
                                    {"readline_name", text(rl_readline_name)},
                                    {"attempted_completion_over", rl_attempted_completion_over}});
    if (!name) return info;
    const std::string lower = to_lower(name->view());
    if (lower == "readline_name" && !value.is_null()) rl_readline_name = intern(to_string(value)->view())->data();
    if (lower == "attempted_completion_over" && !value.is_null())
        rl_attempted_completion_over = static_cast<int>(to_int(value));
    const Value old = info->get(String::make(lower));
    return old.is_undef() ? Value() : old;
}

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
    return (filename.empty() || may_use_path(filename)) && transfer(filename.empty() ? nullptr : filename.c_str()) == 0;
}

constexpr BuiltinFunction functions[] = {
    function<read_line>("readline(?string $prompt = null): string|false"),
    function<readline_add_history>("readline_add_history(string $prompt): true"),
    function<readline_clear_history>("readline_clear_history(): true"),
    function<readline_list_history>("readline_list_history(): array"),
    function<transfer_history<read_history>>("readline_read_history(?string $filename = null): bool"),
    function<transfer_history<write_history>>("readline_write_history(?string $filename = null): bool"),
    function<readline_info>("readline_info(?string $var_name = null, $value = null): mixed"),
    function<readline_completion_function>("readline_completion_function(callable $callback): bool"),
    function<readline_callback_handler_install>(
        "readline_callback_handler_install(string $prompt, callable $callback): true"),
    function<readline_callback_read_char>("readline_callback_read_char(): void"),
    function<readline_callback_handler_remove>("readline_callback_handler_remove(): bool"),
    function<on_terminal<rl_forced_update_display>>("readline_redisplay(): void"),
    function<on_terminal<rl_on_new_line>>("readline_on_new_line(): void"),
};
constexpr BuiltinConstant constants[] = {constant("READLINE_LIB", "libedit")};
ZOU_BUILTINS("readline", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
