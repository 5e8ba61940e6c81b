// Places in running code, and what to call them.
#pragma once

#include "vm/code.h"

#include <map>
#include <string>
#include <vector>

namespace zou::inspect {

/// A function, and if it is written in PHP one of its instructions, or none for its way in or out.
struct Place {
    LowPointer<Function> function = nullptr;
    LowPointer<const Instruction> at = nullptr;

    bool operator==(const Place& other) const { return function == other.function && at == other.at; }
};

/// Whether `at`, which may be any address, is one of the function's instructions.
bool has_instruction(const Function* function, const Instruction* at);

/// The name as error messages have it; for top-level code, that of its file.
std::string display_name(const Function* function);
/// Relative to the directory that zou started in, if it is below that.
std::string display_path(const Function* function);
std::string display_path(const Unit& unit);
/// Call it before the script can change directory.
void remember_working_directory();

// These are for functions written in PHP.
uint32_t line_of(Place place);
/// The instruction's number, and the opcode as dumps show it.
std::string instruction_text(Place place);

/// Reads source files for quoting.
class SourceLines {
public:
    /// For a source that is at hand.
    void add(const Unit& unit, std::string source);
    /// Without its indentation. Empty if the file cannot be read, as with `eval`.
    std::string_view text(const Function* function, uint32_t line);

private:
    struct File {
        std::string text;
        std::vector<std::string_view> lines;
    };

    std::map<const Unit*, File> files_;
};

} // namespace zou::inspect
