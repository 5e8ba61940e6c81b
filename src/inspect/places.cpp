#include "inspect/places.h"

#include "inspect/op_text.h"
#include "runtime/include_path.h"

#include <climits>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace zou::inspect {

namespace {

/// With a slash at its end, or empty.
constinit std::string_view working_directory;

/// Closures have a path in their name too.
std::string with_short_path(std::string text) {
    if (const size_t start = text.find(working_directory); start == 0 || (start != text.npos && text[start - 1] == ':'))
        text.erase(start, working_directory.size());
    return text;
}

} // namespace

bool has_instruction(const Function* function, const Instruction* at) {
    const auto address = reinterpret_cast<uintptr_t>(at);
    for (const Code* code = function->code; code && address <= UINT32_MAX; code = code->cold)
        if (code->contains(at))
            return (address - address_operand(code->instructions.data())) % sizeof(Instruction) == 0;
    return false;
}

void remember_working_directory() {
    char path[PATH_MAX];
    if (getcwd(path, sizeof path) && path[1]) working_directory = intern(std::string(path) + '/')->view();
}

std::string display_name(const Function* function) {
    if (function->is(modifier::top_level)) return display_path(function);
    if (function->is(modifier::initializer)) return "{constant expression}";
    // The name of a closure says where it is written.
    return function->def && function->is(modifier::closure) ? with_short_path(function->name->data())
                                                            : function->qualified_name();
}

std::string display_path(const Unit& unit) { return with_short_path(std::string(unit.path.view())); }

std::string display_path(const Function* function) { return display_path(*function->def->unit); }

uint32_t line_of(Place place) {
    const Function* function = place.function;
    return place.at ? code_at(function, place.at).op_of(place.at).line : function->def->line_start;
}

std::string instruction_text(Place place) {
    const Code& code = code_at(place.function, place.at);
    const uint32_t index = code.index_of(place.at);
    return fmt::format("{:04} {}", index, op_text(code.body, index));
}

void SourceLines::add(const Unit& unit, std::string source) {
    File& file = files_[&unit];
    file.text = std::move(source);
    for (std::string_view rest = file.text; !rest.empty();) {
        const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
        const std::string_view whole = rest.substr(0, end);
        file.lines.push_back(whole.substr(std::min(whole.find_first_not_of(" \t"), end)));
        rest.remove_prefix(std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
    }
}

std::string_view SourceLines::text(const Function* function, uint32_t line) {
    const Unit& unit = *function->def->unit;
    if (!files_.contains(&unit)) {
        // A pipe that was included has nothing more to give, and may never end.
        const std::string path(unit.path.view());
        struct stat status{};
        add(unit, stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? read_file(path).value_or("") : "");
    }
    const std::vector<std::string_view>& lines = files_[&unit].lines;
    return line - 1 < lines.size() ? lines[line - 1] : std::string_view();
}

} // namespace zou::inspect
