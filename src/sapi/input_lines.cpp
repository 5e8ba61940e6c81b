#include "sapi/input_lines.h"

#include "runtime/executor.h"
#include "runtime/lifecycle.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "sapi/script.h"
#include "sapi/superglobals.h"
#include "vm/request.h"

namespace zou::sapi {

namespace {

/// What one piece of code throws is reported, and does not stop the next.
void attempt(FunctionRef<void()> step) {
    try {
        step();
    } catch (Unwind) {
        report_uncaught_exception();
    }
}

void run_once(std::optional<std::string_view> code, std::string_view name) {
    if (code) attempt([&] { run_compiled(compile_source(*code, name, SourceKind::Code)); });
}

/// Through `STDIN`, so that the code can read lines from it too. Null at the end.
Rc<String> next_line() {
    const Owned line = call(Callable{find_builtin_function("fgets")}, find_constant("STDIN")->value);
    if (!line.is_string()) return nullptr;
    const std::string_view text = line.as_string()->view();
    return String::make(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

} // namespace

int process_input_lines(const CommandLine& line) {
    std::optional<std::string> source;
    if (line.script && !(source = read_script(line.script))) return 1;
    const auto compile = [&]() -> const Unit& {
        return line.code_for_lines ? compile_source(*line.code_for_lines, "Command line run code", SourceKind::Code)
                                   : compile_source(*source, running_path(line.script), SourceKind::MainFile);
    };
    return run_request([&] {
        report_deprecated_settings();
        set_superglobals(line.script.value_or(standard_input_name), line.script.value_or(""), line.arguments);
        run_once(line.begin_code, "Command line begin code");
        const Unit* unit = nullptr;
        int64_t number = 0;
        for (Rc<String> text; request.exit_status == 0 && (text = next_line());) {
            attempt([&] {
                set_global("argn"_s, text);
                set_global("argi"_s, ++number);
                if (source || line.code_for_lines) run_compiled(*(unit = unit ? unit : &compile()));
            });
        }
        run_once(line.end_code, "Command line end code");
    });
}

} // namespace zou::sapi
