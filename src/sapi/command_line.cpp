#include "sapi/command_line.h"

#include <fmt/core.h>
#include <getopt.h>

namespace zou::sapi {

constexpr std::string_view usage = R"(Usage: zou [options] [-f] <file> [--] [args...]
   zou [options] -r <code> [--] [args...]
   zou [options] [-B <begin_code>] -R <code> [-E <end_code>] [--] [args...]
   zou [options] [-B <begin_code>] -F <file> [-E <end_code>] [--] [args...]
   zou [options] -S <addr>:<port> [-t docroot] [router]
   zou [options] --fpm [-y <file>] [-t] [-D | -F [-O]] [-R] [-p <dir>] [-g <file>]
   zou [options] -- [args...]
   zou [options] -a

  -a               Run as interactive shell
  -c <path>|<file> Look for php.ini file in this directory
  -n               No configuration (ini) files will be used
  -d foo[=bar]     Define INI entry foo with value 'bar'
  -f <file>        Parse and execute <file>.
  -h               This help
  -i               PHP information
  -l               Syntax check only (lint)
  -m               Show compiled in modules
  -r <code>        Run PHP <code> without using script tags <?..?>
  -B <begin_code>  Run PHP <begin_code> before processing input lines
  -R <code>        Run PHP <code> for every input line
  -F <file>        Parse and execute <file> for every input line
  -E <end_code>    Run PHP <end_code> after processing all input lines
  -H               Hide any passed arguments from external tools.
  -S <addr>:<port> Run with built-in web server.
  -t <docroot>     Specify document root <docroot> for built-in web server.
  -s               Output HTML syntax highlighted source.
  -v               Version number
  -w               Output source with stripped comments and whitespace.

  args...          Arguments passed to script. Use -- args when first argument
                   starts with - or script is read from stdin

  --ini            Show configuration file names
  --ini=diff       Show INI entries that differ from the built-in default

  --rf <name>      Show information about function <name>.
  --rc <name>      Show information about class <name>.
  --re <name>      Show information about extension <name>.
  --rz <name>      Show information about Zend extension <name>.
  --ri <name>      Show configuration for extension <name>.

  --fpm            Run as a FastCGI server, with these options of php-fpm's:
  -y <file>        Read the pools from this file
  -t               Test the configuration, and exit
  -D, -F           Run in the background, or in the foreground
  -O               In the foreground, log to standard error
  -R               Allow a pool to run as root
  -p <dir>         Where the configuration's relative paths start
  -g <file>        Write the master's process id here

  --dump=<stage>     Show what a stage makes of <file>: tokens, ast, opcodes,
                     optimized, passes, cfg, ssa, callgraph, handlers, or after
                     running it ir or asm
  --function=<name>  Show only this function or Class::method
  --format=<format>  Write the dump as text or json, or a graph as dot or svg
  --explore=<page>   Run <file>, and write a web page that shows all stages
  --no-run           Write that page without running <file>: no machine code
  --opcodes          Explain every opcode
  --trace            Print each instruction as it runs, with its operands' values
  --profile[=<out>]  Print the hottest functions and lines, and failed guards;
                     <out> gets a flame graph (.svg) or collapsed stacks

)";

namespace {

using Action = CommandLine::Action;

/// Those that have no letter.
enum LongOption : int {
    ini_option = 256,
    rf_option,
    rc_option,
    re_option,
    rz_option,
    ri_option,
    dump_option,
    function_option,
    format_option,
    explore_option,
    no_run_option,
    opcodes_option,
    trace_option,
    profile_option,
    fpm_option,
};

constexpr option long_options[] = {
    {"php-ini", required_argument, nullptr, 'c'},
    {"no-php-ini", no_argument, nullptr, 'n'},
    {"define", required_argument, nullptr, 'd'},
    {"file", required_argument, nullptr, 'f'},
    {"help", no_argument, nullptr, 'h'},
    {"usage", no_argument, nullptr, 'h'},
    {"syntax-check", no_argument, nullptr, 'l'},
    {"modules", no_argument, nullptr, 'm'},
    {"run", required_argument, nullptr, 'r'},
    {"version", no_argument, nullptr, 'v'},
    {"no-header", no_argument, nullptr, 'q'},
    {"no-chdir", no_argument, nullptr, 'C'},
    {"interactive", no_argument, nullptr, 'a'},
    {"info", no_argument, nullptr, 'i'},
    {"profile-info", no_argument, nullptr, 'e'},
    {"process-begin", required_argument, nullptr, 'B'},
    {"process-code", required_argument, nullptr, 'R'},
    {"process-file", required_argument, nullptr, 'F'},
    {"process-end", required_argument, nullptr, 'E'},
    {"hide-args", no_argument, nullptr, 'H'},
    {"syntax-highlight", no_argument, nullptr, 's'},
    {"syntax-highlighting", no_argument, nullptr, 's'},
    {"strip", no_argument, nullptr, 'w'},
    {"server", required_argument, nullptr, 'S'},
    {"docroot", required_argument, nullptr, 't'},
    {"ini", optional_argument, nullptr, ini_option},
    {"rf", required_argument, nullptr, rf_option},
    {"rfunction", required_argument, nullptr, rf_option},
    {"rc", required_argument, nullptr, rc_option},
    {"rclass", required_argument, nullptr, rc_option},
    {"re", required_argument, nullptr, re_option},
    {"rextension", required_argument, nullptr, re_option},
    {"rz", required_argument, nullptr, rz_option},
    {"rzendextension", required_argument, nullptr, rz_option},
    {"ri", required_argument, nullptr, ri_option},
    {"rextinfo", required_argument, nullptr, ri_option},
    {"dump", required_argument, nullptr, dump_option},
    {"function", required_argument, nullptr, function_option},
    {"format", required_argument, nullptr, format_option},
    {"explore", optional_argument, nullptr, explore_option}, // Or `--explore a.php` would overwrite the script.
    {"no-run", no_argument, nullptr, no_run_option},
    {"opcodes", no_argument, nullptr, opcodes_option},
    {"trace", no_argument, nullptr, trace_option},
    {"profile", optional_argument, nullptr, profile_option},
    {"fpm", no_argument, nullptr, fpm_option},
    {},
};

/// From `rf_option` on.
constexpr std::string_view reflectors[] = {"ReflectionFunction", "ReflectionClass", "ReflectionExtension",
                                           "ReflectionZendExtension"};

constexpr std::string_view conflict = "Either execute direct code, process stdin or use a file.";

/// For the options that say what to run or show, which exclude each other.
void choose(CommandLine& line, Action action, std::string_view error = conflict) {
    if (line.action != Action::RunFile && line.action != action) line.error = error;
    line.action = action;
}

void set_once(CommandLine& line, std::optional<std::string_view>& place, std::string_view option) {
    if (place && line.error.empty()) line.error = fmt::format("You can use {} only once.", option);
    place = optarg;
}

/// `-B`, `-R`, `-F` and `-E`
void set_line_processing(CommandLine& line, int letter) {
    choose(line, Action::ProcessLines);
    if (letter == 'B') return set_once(line, line.begin_code, "-B");
    if (letter == 'E') return set_once(line, line.end_code, "-E");
    if (line.script || line.code_for_lines) line.error = "You can use -R or -F only once.";
    (letter == 'R' ? line.code_for_lines : line.script) = optarg;
}

std::string describe_bad_option(std::span<char* const> words, int index, bool lacks_argument) {
    const std::string_view word = words[static_cast<size_t>(index)];
    const size_t column = word.starts_with("--") ? 1 : word.find(static_cast<char>(optopt), 1);
    return fmt::format("Error in argument {}, char {}: {} {}", index, column + 1,
                       lacks_argument || word.starts_with("--") ? "no argument for option" : "option not found",
                       word[column]);
}

/// As in `zou --dump=cfg a.php --format=svg`, where the option cannot be meant for the script.
bool has_own_option_after_file(std::span<char* const> rest) {
    const std::string_view word = rest.size() > 1 ? rest[1] : "";
    return word.starts_with("--function") || word.starts_with("--format") || word == "--no-run";
}

/// The options that every interface has. False for another.
bool read_configuration_option(CommandLine& line, int letter) {
    if (letter == 'c') line.ini_path = optarg;
    if (letter == 'n') line.ignores_ini_files = true;
    if (letter == 'd') line.definitions.emplace_back(optarg);
    return letter == 'c' || letter == 'n' || letter == 'd';
}

/// Some letters mean something else to php-fpm than to php.
CommandLine parse_fpm_options(std::span<char* const> words) {
    constexpr option names[] = {{"fpm", no_argument, nullptr, 'e'},
                                {"php-ini", required_argument, nullptr, 'c'},
                                {"no-php-ini", no_argument, nullptr, 'n'},
                                {"define", required_argument, nullptr, 'd'},
                                {"fpm-config", required_argument, nullptr, 'y'},
                                {"prefix", required_argument, nullptr, 'p'},
                                {"pid", required_argument, nullptr, 'g'},
                                {"test", no_argument, nullptr, 't'},
                                {"daemonize", no_argument, nullptr, 'D'},
                                {"nodaemonize", no_argument, nullptr, 'F'},
                                {"force-stderr", no_argument, nullptr, 'O'},
                                {"allow-to-run-as-root", no_argument, nullptr, 'R'},
                                {}};
    CommandLine line{.words = words, .action = Action::ServeFastCgi};
    optind = 0;
    for (int index = 1, letter; (letter = getopt_long(static_cast<int>(words.size()), words.data(),
                                                      "+:c:nd:y:p:g:tDFORe", names, nullptr)) != -1;
         index = optind) {
        switch (letter) {
        case 'y': line.fpm.file = optarg; break;
        case 'p': line.fpm.prefix = optarg; break;
        case 'g': line.fpm.pid_file = optarg; break;
        case 't': line.fpm.only_tests = true; break;
        case 'D':
        case 'F': line.fpm.daemonizes = letter == 'D'; break;
        case 'O': line.fpm.logs_to_stderr = true; break;
        case 'R': line.fpm.allows_root = true; break;
        case 'e': break;
        default:
            if (read_configuration_option(line, letter)) break;
            return {.action = Action::ShowHelp, .error = describe_bad_option(words, index, letter == ':')};
        }
    }
    if (static_cast<size_t>(optind) < words.size())
        line.error = "--fpm runs no script of its own. Name its configuration with -y.";
    return line;
}

} // namespace

CommandLine parse_command_line(std::span<char* const> words) {
    CommandLine line{.words = words};
    std::optional<Action> inspection;
    const auto count = static_cast<int>(words.size());
    while (true) {
        const int index = optind;
        const int letter =
            getopt_long(count, words.data(), "+:c:nd:f:hlmr:vqCaeiswB:R:F:E:HS:t:", long_options, nullptr);
        if (letter == -1 && inspection && !line.script &&
            has_own_option_after_file(words.subspan(static_cast<size_t>(optind))) && optind == index) {
            line.script = words[static_cast<size_t>(optind++)];
            continue;
        }
        if (letter == -1) break;
        switch (letter) {
        case fpm_option: return parse_fpm_options(words);
        case 'S':
            choose(line, Action::Serve);
            line.subject = optarg;
            break;
        case 't': line.document_root = optarg; break;
        case 'q': line.is_quiet = true; break;
        case 'f':
            if (line.action == Action::RunCode || line.action == Action::ProcessLines) line.error = conflict;
            set_once(line, line.script, "-f");
            break;
        case 'r':
            if (line.script && line.action != Action::RunCode) line.error = conflict;
            choose(line, Action::RunCode);
            set_once(line, line.script, "-r");
            break;
        case 'B':
        case 'R':
        case 'F':
        case 'E': set_line_processing(line, letter); break;
        case 'a': choose(line, Action::Interact); break;
        case 's': choose(line, Action::Highlight, "Source highlighting only works for files."); break;
        case 'w': choose(line, Action::Strip, "Source stripping only works for files."); break;
        case 'l':
            if (line.action == Action::RunFile) line.action = Action::Lint;
            break;
        case 'h': line.action = Action::ShowHelp; return line;
        case 'v': line.action = Action::ShowVersion; return line;
        case 'm': line.action = Action::ShowModules; return line;
        case 'i': line.action = Action::ShowInformation; return line;
        case 'H': line.hides_arguments = true; break;
        case ini_option:
            line.action = optarg ? Action::ShowChangedSettings : Action::ShowIniFiles;
            if (optarg && std::string_view(optarg) != "diff") line.error = "Unknown argument for --ini";
            break;
        case rf_option:
        case rc_option:
        case re_option:
        case rz_option: line.reflector = reflectors[letter - rf_option]; [[fallthrough]];
        case ri_option:
            line.action = letter == ri_option ? Action::ShowExtension : Action::Reflect;
            line.subject = optarg;
            break;
        case dump_option:
            line.stage = optarg;
            inspection = Action::Dump;
            break;
        case function_option: line.function = optarg; break;
        case format_option: line.format = optarg; break;
        case explore_option:
            line.page = optarg ? optarg : "";
            inspection = Action::Explore;
            break;
        case no_run_option: line.may_run_script = false; break;
        case opcodes_option: line.action = Action::ShowOpcodes; return line;
        case trace_option: line.traces = true; break;
        case profile_option: line.profile = optarg ? optarg : ""; break;
        case 'e': break; // No debugger is there to use the extended information.
        case 'C': break; // It matters only to CGI.
        default:
            if (read_configuration_option(line, letter)) break;
            line.action = Action::ShowHelp;
            line.error = describe_bad_option(words, index, letter == ':');
            return line;
        }
    }
    line.arguments = words.subspan(static_cast<size_t>(optind));
    const bool saw_dashes = std::string_view(words[static_cast<size_t>(optind) - 1]) == "--";
    if (!line.script && !line.arguments.empty() && !saw_dashes && line.action != Action::ProcessLines) {
        line.script = line.arguments[0];
        line.arguments = line.arguments.subspan(1);
    }
    if (inspection && line.action != Action::RunFile) line.error = "Only a file or standard input can be inspected.";
    if (inspection) line.action = *inspection;
    if (line.action != Action::Dump && (line.function || line.format))
        line.error = "--function and --format need --dump.";
    if (line.action != Action::Explore && !line.may_run_script) line.error = "--no-run needs --explore.";
    const bool only_runs = line.action == Action::RunFile || line.action == Action::RunCode;
    if ((line.traces || line.profile) && (!only_runs || (line.traces && line.profile)))
        line.error = "Use --trace or --profile alone, with a script to run.";
    return line;
}

} // namespace zou::sapi
