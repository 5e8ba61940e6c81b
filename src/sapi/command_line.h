// The options of the `zou` command: PHP's, and those that show what zou does with a script.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace zou::sapi {

struct CommandLine {
    enum class Action : uint8_t {
        RunFile,
        RunCode,
        ProcessLines,
        Interact,
        Lint,
        Highlight,
        Strip,
        Dump,
        Explore,
        ShowOpcodes,
        ShowVersion,
        ShowModules,
        ShowHelp,
        ShowIniFiles,
        ShowChangedSettings,
        ShowInformation,
        ShowExtension,
        Reflect,
        Serve,
        ServeFastCgi,
    };

    struct Fpm {
        std::string file, prefix, pid_file;
        std::optional<bool> daemonizes;
        bool only_tests = false, allows_root = false, logs_to_stderr = false;
    };

    std::span<char* const> words; ///< All, with a null after them.

    Action action = Action::RunFile;
    std::optional<std::string_view> script; ///< The file, or with `RunCode` the code. Standard input if absent.
    std::span<char* const> arguments;       ///< Those that follow, for the script.
    std::vector<std::string_view> definitions;
    std::optional<std::string_view> ini_path;
    bool ignores_ini_files = false;
    bool hides_arguments = false;

    /// Of `ProcessLines`, which runs `script` for each line in the place of `code_for_lines`.
    std::optional<std::string_view> begin_code, code_for_lines, end_code;
    std::string_view subject; ///< The name that `Reflect` or `ShowExtension` is asked about, or the address of `Serve`.
    std::string_view reflector; ///< The class that describes it.

    std::string_view document_root = ".";
    bool is_quiet = false;
    Fpm fpm;

    std::string_view stage; ///< Of `Dump`.
    std::optional<std::string_view> function, format;
    std::string_view page; ///< The file that `Explore` writes.
    bool may_run_script = true;
    bool traces = false;
    std::optional<std::string_view> profile; ///< The file for the stacks, or empty for none.

    /// What is wrong with the options, if anything. An unknown one asks for the help too.
    std::string error;
};

CommandLine parse_command_line(std::span<char* const> words);

extern const std::string_view usage;

} // namespace zou::sapi
