// The `zou` command.
#include "base/out_of_memory.h"
#include "ext/session/session.h"
#include "ext/standard/information.h"
#include "ext/standard/output_control.h"
#include "inspect/opcode_reference.h"
#include "inspect/trace.h"
#include "jit/jit.h"
#include "runtime/exchange.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "sapi/configuration.h"
#include "sapi/fpm/master.h"
#include "sapi/input_lines.h"
#include "sapi/inspection.h"
#include "sapi/process_title.h"
#include "sapi/profiling.h"
#include "sapi/reports.h"
#include "sapi/script.h"
#include "sapi/shell.h"
#include "sapi/superglobals.h"
#include "sapi/web/development_server.h"
#include "vm/loader.h"
#include "vm/request.h"
#include "vm/tiering.h"

#include <algorithm>
#include <csignal>
#include <fmt/core.h>

namespace zou::sapi {

namespace {

using Action = CommandLine::Action;

void print(std::string_view text) {
    write_standard_output(text);
    flush_output();
}

RunResult run_file(const CommandLine& line) {
    const std::optional<std::string> source = read_script(line.script);
    if (!source) return {1, false};
    const std::string path = running_path(line.script);
    const Unit* unit = nullptr;
    const int status = run_script(
        line, [&]() -> const Unit& { return *(unit = &compile_source(*source, path, SourceKind::MainFile)); });
    return {status, unit != nullptr};
}

RunResult run_code(const CommandLine& line) {
    const Unit* unit = nullptr;
    const int status = run_request([&] {
        report_deprecated_settings();
        set_superglobals(standard_input_name, {}, line.arguments);
        start_configured_output_buffer();
        session::start_if_configured();
        unit = &compile_source(*line.script, command_line_name, SourceKind::Code);
        run_compiled(*unit);
    });
    return {status, unit != nullptr};
}

int run_program(const CommandLine& line) {
    const auto run = [&] { return line.action == Action::RunCode ? run_code(line) : run_file(line); };
    return line.profile ? profile_script(line, run) : run().status;
}

int lint_file(std::optional<std::string_view> file) {
    const std::optional<std::string> source = read_script(file);
    if (!source) return 1;
    const std::string_view name = file.value_or(standard_input_name);
    const int status = run_request([&] { declare_hoisted(compile_source(*source, name, SourceKind::MainFile)); });
    print(fmt::format("{} {}\n", status == 0 ? "No syntax errors detected in" : "Errors parsing", name));
    return status;
}

int lint(const CommandLine& line) {
    int status = lint_file(line.script);
    if (line.script)
        for (const char* file : line.arguments) status = std::max(status, lint_file(file));
    return status;
}

std::string version_text() {
    return fmt::format("PHP {} (cli) (NTS)\nzou {}, Copyright (c) The zou authors\n",
                       find_fixed_builtin_constant("PHP_VERSION").as_string()->view(), ZOU_VERSION);
}

std::string modules_text() {
    std::string text = "[PHP Modules]\n";
    for (const std::string_view name : extension_names()) text.append(name).append("\n");
    return text + "\n[Zend Modules]\n\n";
}

int run(const CommandLine& line) {
    if (!line.error.empty()) {
        line.action == Action::ShowHelp ? write_standard_error(line.error + "\n") : print(line.error + "\n");
        if (line.action == Action::ShowHelp) print(usage);
        return 1;
    }
    if (line.hides_arguments) hide_arguments();
    if (line.action == Action::Serve) server_interface = ServerInterface::DevelopmentServer;
    if (line.action == Action::ServeFastCgi) server_interface = ServerInterface::FastCgi;
    jit_hooks.outlives_request = server_interface != ServerInterface::CommandLine;
    configure(line);
    show_units_if_configured();
    // Each pool has settings of its own.
    if (line.action != Action::ServeFastCgi) line.traces ? inspect::start_tracing() : jit::install();

    switch (line.action) {
    case Action::RunFile:
    case Action::RunCode: return run_program(line);
    case Action::ProcessLines: return process_input_lines(line);
    case Action::Interact: return run_shell(line);
    case Action::Highlight:
    case Action::Strip: return show_source(line);
    case Action::ShowInformation: return show_information(line);
    case Action::ShowExtension: return show_extension(line.subject);
    case Action::Reflect: return show_reflection(line);
    case Action::Serve: return run_development_server(line);
    case Action::ServeFastCgi: return fpm::run_master(line);
    case Action::Lint: return lint(line);
    case Action::Dump:
    case Action::Explore: return inspect_script(line);
    case Action::ShowOpcodes: print(inspect::opcode_reference()); break;
    case Action::ShowVersion: print(version_text()); break;
    case Action::ShowModules: print(modules_text()); break;
    case Action::ShowHelp: print(usage); break;
    case Action::ShowIniFiles: print(describe_ini_files(line)); break;
    case Action::ShowChangedSettings: print(describe_changed_settings()); break;
    }
    return 0;
}

} // namespace

} // namespace zou::sapi

int main(int count, char** words) {
    std::signal(SIGPIPE, SIG_IGN);
    std::set_new_handler(zou::die_out_of_memory);
    return zou::sapi::run(zou::sapi::parse_command_line(zou::sapi::copy_arguments(count, words)));
}
