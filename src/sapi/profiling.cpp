#include "sapi/profiling.h"

#include "base/ascii.h"
#include "inspect/profiler/profiler.h"
#include "inspect/stage.h"
#include "runtime/output.h"
#include "sapi/output_file.h"
#include "sapi/script.h"

#include <unistd.h>

namespace zou::sapi {

int profile_script(const CommandLine& line, FunctionRef<RunResult()> run) {
    try {
        std::optional<OutputFile> output;
        if (!line.profile->empty()) output.emplace(*line.profile, line.script);
        const pid_t process = getpid();
        inspect::start_profiling();
        const RunResult result = run();
        if (getpid() != process) return result.status; // A child that the script forked was not sampled.
        inspect::stop_profiling();
        if (!result.has_compiled) return result.status;

        write_standard_error(inspect::profile_report());
        const std::string_view title =
            line.action == CommandLine::Action::RunCode ? command_line_name : line.script.value_or(standard_input_name);
        if (output)
            output->write(to_lower(*line.profile).ends_with(".svg") ? inspect::flame_graph(title)
                                                                    : inspect::collapsed_stacks());
        return result.status;
    } catch (const inspect::InspectionError& error) {
        write_standard_error(error.message + "\n");
        return 1;
    }
}

} // namespace zou::sapi
