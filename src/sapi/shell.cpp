#include "sapi/shell.h"

#include "ext/readline/terminal_locale.h"
#include "runtime/executor.h"
#include "runtime/lifecycle.h"
#include "runtime/output.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "sapi/script.h"
#include "sapi/shell_completion.h"
#include "sapi/superglobals.h"
#include "syntax/lexer.h"
#include "vm/request.h"

#include <editline/readline.h>
#include <unistd.h>

namespace zou::sapi {

namespace {

using namespace syntax;

/// Where the code typed so far ends.
struct Progress {
    bool is_complete = true;
    std::string_view block = "php"; ///< `\b` in the prompt.
    char mark = '>';                ///< `\>` in the prompt.
};

Progress progress_of(const std::string& code) {
    int braces = 0, parentheses = 0, heredocs = 0;
    bool ends_statement = false, is_in_quotes = false, is_outside = false;
    Lexer lexer(code, {.starts_in_code = true});
    for (Token token = lexer.next(); token.kind != T_END; token = lexer.next()) {
        const TokenKind kind = token.kind;
        const std::string_view text = token.text();
        if (kind == T_COMMENT || kind == T_DOC_COMMENT) {
            if (text.starts_with("/*") && !text.substr(2).ends_with("*/")) return {false, "/* "};
            continue;
        }
        if (kind == T_WHITESPACE || kind == T_INLINE_HTML) continue;
        if (kind == T_ENCAPSED_AND_WHITESPACE && !is_in_quotes && !heredocs && text.starts_with('\''))
            return {false, "php", '\''};
        braces += (kind == '{' || kind == T_CURLY_OPEN || kind == T_DOLLAR_OPEN_CURLY_BRACES) - (kind == '}');
        parentheses += (kind == '(') - (kind == ')');
        heredocs += (kind == T_START_HEREDOC) - (kind == T_END_HEREDOC);
        is_in_quotes ^= kind == '"';
        is_outside = kind == T_CLOSE_TAG;
        ends_statement = kind == ';' || kind == '}' || kind == T_OPEN_TAG;
    }
    if (is_outside) return {false, "   "};
    if (heredocs) return {false, "<<<"};
    const char mark = is_in_quotes ? '"' : parentheses > 0 ? '(' : braces > 0 ? '{' : '>';
    return {ends_statement && mark == '>', "php", mark};
}

void evaluate(const std::string& code, std::string_view name) {
    try {
        run_compiled(compile_source(code, name, SourceKind::Code));
    } catch (Unwind) {
        warn_of_uncaught_exception();
    }
}

/// `cli.prompt`, in which backslashes escape, and code between backticks runs.
std::string prompt_for(const Progress& progress) {
    constexpr std::string_view letters = "\\nte`v", meanings = "\\\n\t\033`";
    const std::string format(setting_text("cli.prompt"));
    std::string prompt;
    for (size_t i = 0; i < format.size(); ++i) {
        const char next = format[i] == '\\' ? format[i + 1] : '\0';
        if (const size_t end = format.find('`', i + 1); format[i] == '`' && end != format.npos) {
            evaluate(format.substr(i + 1, end - i - 1), "php prompt code");
            i = end;
        } else if (next == 'b' || next == '>') {
            next == 'b' ? prompt += progress.block : prompt += progress.mark;
            ++i;
        } else if (const size_t escape = letters.find(next); escape != letters.npos) {
            next == 'v' ? prompt += find_fixed_builtin_constant("PHP_VERSION").as_string()->view()
                        : prompt += meanings[escape];
            ++i;
        } else {
            prompt += format[i];
        }
    }
    return prompt;
}

char** complete(const char* word, int, int) {
    static constinit const std::vector<std::string>* offered = nullptr;
    const std::vector<std::string> completions = completions_of(word);
    offered = &completions;
    rl_attempted_completion_over = 1;
    rl_completion_append_character = '\0';
    return rl_completion_matches(word, [](const char*, int index) {
        return index < std::ssize(*offered) ? strdup((*offered)[index].c_str()) : nullptr;
    });
}

std::optional<std::string> read_line(const std::string& prompt) {
    flush_output();
    const TerminalLocale locale;
    rl_basic_word_break_characters = " \t\n\"'`@><=;|&{}()[],+-*/!?";
    rl_attempted_completion_function = complete;
    char* typed = readline(prompt.c_str());
    std::fflush(stdout);
    std::optional<std::string> line = typed ? std::optional<std::string>(typed) : std::nullopt;
    std::free(typed);
    // Without a terminal libedit shows nothing, and the transcript would lack its questions.
    if (!isatty(STDIN_FILENO)) write_standard_output(prompt + (line ? *line + "\n" : ""));
    return line;
}

std::string history_path() {
    if (const char* path = getenv("PHP_HISTFILE")) return path;
    const char* home = getenv("HOME");
    return fmt::format("{}/.php_history", home ? home : "");
}

void remember(std::string_view entry) {
    const TerminalLocale locale;
    add_history(std::string(entry.substr(0, entry.find_last_not_of('\n') + 1)).c_str());
    write_history(history_path().c_str());
}

/// Sends what the code prints through `cli.pager`, if that is set.
void run_statements(const std::string& code) {
    const std::string command(setting_text("cli.pager"));
    flush_output();
    std::FILE* pager = command.empty() ? nullptr : popen(command.c_str(), "we");
    const int terminal = pager ? dup(STDOUT_FILENO) : -1;
    if (pager) dup2(fileno(pager), STDOUT_FILENO);
    evaluate(code, "php shell code");
    if (!ends_at_line_start()) write_standard_output("\n");
    flush_output();
    if (!pager) return;
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    pclose(pager);
}

/// `#name=value` changes a setting.
bool changes_setting(std::string_view line) {
    const size_t equals = line.find('=');
    if (!line.starts_with('#') || line.starts_with("#[") || equals == line.npos) return false;
    change_setting(line.substr(1, equals - 1), line.substr(equals + 1));
    return true;
}

void converse() {
    std::string code;
    Progress progress;
    while (const std::optional<std::string> line = read_line(prompt_for(progress))) {
        if (*line == "exit" || *line == "quit") break;
        if (code.empty() && line->empty()) continue;
        if (code.empty() && changes_setting(*line)) {
            remember(*line);
            continue;
        }
        code += *line + "\n";
        progress = progress_of(code);
        if (!progress.is_complete) continue;
        remember(code);
        run_statements(std::exchange(code, ""));
    }
}

} // namespace

int run_shell(const CommandLine& line) {
    write_standard_output("Interactive shell\n\n");
    return run_request([&] {
        report_deprecated_settings();
        set_superglobals(standard_input_name, "", line.arguments);
        include_configured_file("auto_prepend_file");
        {
            const TerminalLocale locale;
            using_history();
            read_history(history_path().c_str());
        }
        converse();
    });
}

} // namespace zou::sapi
