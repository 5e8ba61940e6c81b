#include "sapi/script.h"

#include "ext/session/session.h"
#include "ext/standard/output_control.h"
#include "runtime/executor.h"
#include "runtime/include_path.h"
#include "runtime/output.h"
#include "runtime/real_paths.h"
#include "runtime/settings.h"
#include "sapi/superglobals.h"
#include "vm/request.h"

#include <climits>
#include <fmt/core.h>
#include <unistd.h>

namespace zou::sapi {

namespace {

std::string read_standard_input() {
    std::string text;
    char block[1 << 16];
    for (ssize_t size; (size = read(STDIN_FILENO, block, sizeof block)) > 0;)
        text.append(block, static_cast<size_t>(size));
    return text;
}

bool may_run() { return !setting_flag("vld.active") || setting_flag("vld.execute"); }

} // namespace

std::optional<std::string> read_script(std::optional<std::string_view> file) {
    if (!file) return read_standard_input();
    std::optional<std::string> source = read_file(std::string(*file));
    if (!source) write_standard_error(fmt::format("Could not open input file: {}\n", *file));
    return source;
}

std::string running_path(std::optional<std::string_view> file) {
    const RealPath* real = file ? find_real_path(*file) : nullptr;
    return real ? real->path : std::string(file.value_or(standard_input_name));
}

void run_compiled(const Unit& unit) {
    if (may_run()) run_main_unit(unit);
}

void include_configured_file(std::string_view setting) {
    if (const std::string_view path = setting_text(setting); !path.empty() && may_run())
        include_file(String::make(path), false);
}

int run_script(const CommandLine& line, FunctionRef<const Unit&()> compile) {
    return run_request([&] {
        report_deprecated_settings();
        set_superglobals(line.script.value_or(standard_input_name), line.script.value_or(""), line.arguments);
        start_configured_output_buffer();
        session::start_if_configured();
        include_configured_file("auto_prepend_file");
        run_compiled(compile());
        include_configured_file("auto_append_file");
    });
}

} // namespace zou::sapi
