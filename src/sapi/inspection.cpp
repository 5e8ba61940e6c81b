#include "sapi/inspection.h"

#include "compiler/compiler.h"
#include "inspect/escaping.h"
#include "inspect/explorer.h"
#include "inspect/formats/formats.h"
#include "inspect/opcode_dump.h"
#include "inspect/places.h"
#include "inspect/stage.h"
#include "inspect/vld.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "sapi/output_file.h"
#include "sapi/script.h"
#include "vm/request.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace zou::sapi {

using namespace inspect;

namespace {

/// Thrown once PHP's own message about a script has been shown.
struct Reported {
    int status;
};

/// While it lives, standard output goes to standard error, so that warnings and what the script prints stay out of
/// the dump.
class OutputAside {
public:
    OutputAside() { dup2(STDERR_FILENO, STDOUT_FILENO); }
    OutputAside(const OutputAside&) = delete;
    ~OutputAside() {
        flush_output();
        dup2(saved_, STDOUT_FILENO);
        close(saved_);
    }

private:
    int saved_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
};

/// The names of the entries of a table that `accepts`, as a list in a sentence.
std::string names_in(const auto& table, const auto& accepts) {
    std::string list;
    for (const auto& entry : table)
        if (accepts(entry)) list.append(list.empty() ? "" : ", ").append(entry.name);
    return list;
}

const auto& find_named(const auto& table, std::string_view name, std::string_view what) {
    for (const auto& entry : table)
        if (entry.name == name) return entry;
    throw InspectionError{fmt::format("Unknown {0} {1}. The {0}s are: {2}", what, quoted(name),
                                      names_in(table, [](const auto&) { return true; }))};
}

/// Keeps the items that `--function` means.
template <class Item> void keep_wanted(std::vector<Item>& items, std::string Item::* name, std::string_view wanted) {
    std::vector<std::string_view> names;
    for (const Item& item : items) names.emplace_back(item.*name);
    const std::vector<bool> matches = match_function_names(names, wanted);
    if (std::find(matches.begin(), matches.end(), true) == matches.end()) {
        std::erase(names, "");
        std::string message = fmt::format("Unknown function {}. {}", quoted(wanted),
                                          names.empty() ? "This stage has none." : "The functions are:");
        names.erase(std::unique(names.begin(), names.end()), names.end());
        for (const std::string_view known : names) message += "\n  " + printable(known);
        throw InspectionError{message};
    }
    std::vector<Item> kept;
    for (size_t i = 0; i < items.size(); ++i)
        if (matches[i]) kept.push_back(std::move(items[i]));
    items = std::move(kept);
}

void run_or_give_up(FunctionRef<void()> body) {
    if (const int status = run_request(body)) throw Reported{status};
}

Subject compile_subject(const std::string& source, std::string_view path) {
    const syntax::SourceOptions options{.skips_shebang = true, .short_open_tag = setting_flag("short_open_tag")};
    // An error goes where PHP puts it, but warnings must not spoil the dump.
    std::optional<OutputAside> aside;
    run_or_give_up([&] {
        if (!compile(source, path, {.skips_shebang = true, .short_open_tag = options.short_open_tag}).failure)
            aside.emplace();
    });
    const Unit* unit = nullptr;
    run_or_give_up([&] { unit = &compile_source(source, path, SourceKind::MainFile); });
    return {source, options, *unit, functions_of(*unit)};
}

/// Returns the script's exit status.
int run_subject(const CommandLine& line, const Subject& subject) {
    const pid_t process = getpid();
    const OutputAside aside;
    const int status = run_script(line, [&]() -> const Unit& { return subject.unit; });
    if (getpid() != process) throw Reported{status}; // A child that the script forked has nothing to add.
    return status;
}

Document build(const Stage& stage, const Subject& subject) {
    Document document;
    run_or_give_up([&] { document = stage.build(subject); });
    return document;
}

bool wants_colour() {
    const char* refusal = getenv("NO_COLOR");
    const char* terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !(terminal && std::string_view(terminal) == "dumb");
}

std::string read_or_give_up(const CommandLine& line) {
    std::optional<std::string> source = read_script(line.script);
    if (!source) throw Reported{1};
    return std::move(*source);
}

int dump(const CommandLine& line) {
    const Stage& stage = find_named(stages(), line.stage, "stage");
    const Format& format = find_named(formats, line.format.value_or("text"), "format");
    if (format.needs_graphs && !stage.has_graphs)
        throw InspectionError{
            fmt::format("The stage {} has no graph. Its formats are: {}. The stages with graphs are: {}", stage.name,
                        names_in(formats, [](auto& other) { return !other.needs_graphs; }),
                        names_in(stages(), [](auto& other) { return other.has_graphs; }))};

    if (!stage.before_run && !line.arguments.empty())
        throw InspectionError{fmt::format("Unexpected argument {}. The stage {} takes one file, and does not run it.",
                                          quoted(line.arguments[0]), stage.name)};

    const std::string source = read_or_give_up(line);
    const std::string_view name = line.script.value_or(standard_input_name);
    Subject subject = compile_subject(source, stage.before_run ? running_path(line.script) : std::string(name));
    int status = 0;
    if (stage.before_run) {
        stage.before_run();
        status = run_subject(line, subject);
    } else if (line.function) {
        keep_wanted(subject.functions, &NamedFunction::name, *line.function);
        subject.is_whole_file = false;
    }
    Document document = build(stage, subject);
    if (stage.before_run && line.function) keep_wanted(document, &Section::function, *line.function);
    write_standard_output(format.write({name, stage.name, document, wants_colour()}));
    flush_output();
    return status;
}

int explore(const CommandLine& line) {
    if (line.page.empty())
        throw InspectionError{"--explore needs the name of the page to write, as in --explore=page.html."};
    const std::string source = read_or_give_up(line), path = running_path(line.script);
    const OutputFile page(line.page, line.script);
    Subject subject = compile_subject(source, path);
    subject.wants_all_context = true;

    std::vector<Pane> panes;
    for (const Stage& stage : stages())
        if (!stage.title.empty() && (line.may_run_script || !stage.before_run))
            panes.push_back({&stage, stage.before_run ? Document() : build(stage, subject)});
    // Now, so that nothing has run if Graphviz is missing, and the script cannot change where it is looked for.
    const std::string pictures = draw_panes(panes);
    for (const Pane& pane : panes)
        if (pane.stage->before_run) pane.stage->before_run();
    if (line.may_run_script) run_subject(line, subject);
    for (Pane& pane : panes)
        if (pane.stage->before_run) pane.document = build(*pane.stage, subject);
    page.write(write_explorer(line.script.value_or(standard_input_name), subject, std::move(panes), pictures));
    return 0;
}

void show_unit(const Unit& unit) {
    if (const auto level = static_cast<uint32_t>(setting_number("opcache.opt_debug_level")))
        write_standard_error(dump_opcodes(unit, level));
    if (setting_flag("vld.active")) write_standard_error(vld_tables(unit));
}

} // namespace

void show_units_if_configured() {
    if (!setting_number("opcache.opt_debug_level") && !setting_flag("vld.active")) return;
    remember_working_directory();
    on_unit_compiled = show_unit;
}

int inspect_script(const CommandLine& line) {
    try {
        return line.action == CommandLine::Action::Dump ? dump(line) : explore(line);
    } catch (const InspectionError& error) {
        write_standard_error(error.message + "\n");
        return 1;
    } catch (Reported reported) {
        return reported.status;
    }
}

} // namespace zou::sapi
