#include "vm/loader.h"

#include "base/scope_exit.h"
#include "compiler/script_encoding.h"
#include "runtime/base_directories.h"
#include "runtime/error_state.h"
#include "runtime/include_path.h"
#include "runtime/phar_scripts.h"
#include "runtime/properties.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "vm/handlers.h"
#include "vm/known_files.h"
#include "vm/request.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/unit_cache.h"

namespace zou {

namespace {

struct IncludedFiles {
    ArrayRc paths; ///< As keys.
};

ArrayRc& included_paths() { return RequestLocal<IncludedFiles>()->paths; }

[[noreturn]] void raise_failure(const CompileFailure& failure, std::string_view path) {
    if (failure.kind == CompileFailure::Kind::Fatal)
        fatal_error_at(E_COMPILE_ERROR, {path, failure.line}, failure.message);
    Class* klass = builtin_class(failure.kind == CompileFailure::Kind::ParseError ? "ParseError" : "CompileError");
    Rc<Object> error = make_exception(klass, failure.message);
    write_property(error, "file"_s, String::make(path), klass, false);
    write_property(error, "line"_s, failure.line, klass, false);
    throw_object(std::move(error));
}

/// An error handler hears of a file's warnings once its classes are declared, since it may need them.
const Unit* compile_and_declare(FunctionRef<const Unit*()> compile) {
    if (error_state->error_handlers.current.callable && !error_state->postponed) error_state->postponed.emplace();
    const ScopeExit on_throw([] { report_postponed_errors(); });
    const Unit* unit = compile();
    if (unit) declare_hoisted(*unit);
    raise_postponed_errors();
    return unit;
}

Owned run_unit(const Unit& unit, const Surroundings& surroundings) {
    check_stack();
    Function* function = Function::shared(*unit.main, surroundings.scope);
    // Most files only declare things, which machine code does no sooner.
    constexpr size_t least_ops_worth_compiling = 32;
    Code& known = code_of(function);
    const bool is_short = known.instructions.size() < least_ops_worth_compiling && !jit_hooks.threshold;
    if (!is_short && !known.profile && --known.countdown < 0) promote(function);
    const Code& code = *function->code;

    Frame* caller = request.frame;
    Frame* frame = stack_top_above(caller);
    *frame = {Value(), function, caller, surroundings.context, code.instructions.data(), 0};
    slot_at(frame, code.extra_arguments_slot()) = slot_at(frame, code.variable_table_slot()) = Value::undef();
    std::optional<VariableTable::Attachment> attachment;
    if (surroundings.variables || code.variable_count)
        attachment.emplace(surroundings.variables ? *surroundings.variables : variable_table_of(caller), frame);
    const Entry entry = code.profile ? continue_at : frame->at->handler.get();
    Owned result = Owned::adopt(entry(frame, frame->at));
    request.frame = caller;
    check_pending_exception();
    return result;
}

std::string_view keyword_of(Inclusion inclusion) {
    constexpr std::string_view keywords[] = {"eval", "include", "include_once", "require", "require_once"};
    return keywords[static_cast<size_t>(inclusion)];
}

Owned give_up(std::string_view name, Inclusion inclusion) {
    const std::string_view include_path = setting_text("include_path");
    if (inclusion >= Inclusion::Require)
        throw_error("Failed opening required '{}' (include_path='{}')", name, include_path);
    warning("{}(): Failed opening '{}' for inclusion (include_path='{}')", keyword_of(inclusion), name, include_path);
    return false;
}

CompileSettings compile_settings(SourceKind kind) {
    return {kind == SourceKind::Code, kind != SourceKind::Code, setting_flag("short_open_tag"),
            settings.assertions >= 0};
}

void raise_diagnostics(const Unit& unit) {
    for (const DiagnosticDef& diagnostic : unit.diagnostics)
        raise_at(static_cast<ErrorLevel>(diagnostic.level), {unit.path, diagnostic.line}, diagnostic.message);
}

/// False if it was included already.
bool note_as_included(String* path) {
    const size_t before = included_paths()->size();
    included_paths().set(path, true);
    return included_paths()->size() != before;
}

} // namespace

std::string_view running_inclusion() {
    const Frame* frame = request.frame;
    const bool is_including =
        frame && frame->function->code && frame->at && frame->at->opcode == Opcode::INCLUDE_OR_EVAL;
    return is_including ? keyword_of(static_cast<Inclusion>(frame->at->extended)) : "";
}

// The profiler knows it by its address.
[[gnu::noinline]] const Unit& compile_source(std::string_view source, std::string_view path, SourceKind kind,
                                             bool is_stamped) {
    const std::optional<std::string> stub = kind == SourceKind::Code ? std::nullopt : packed_phar_stub(path, source);
    if (stub) source = *stub;
    CompileSettings options = compile_settings(kind);
    TranscodedScript transcoded;
    if (setting_flag("zend.multibyte")) {
        using enum CompileSettings::Transcoding;
        transcoded = kind == SourceKind::Code ? TranscodedScript{String::make(source)} : transcode_script(source);
        options.transcoding = transcoded.is_provisional ? Provisional : Final;
        options.bytes_added = static_cast<int32_t>(transcoded.source->size() - source.size());
        source = transcoded.source->view();
    }
    // Code in strings may be secret, and is often used once. Without a folder in the path `__DIR__` is the working one.
    const bool uses_disk = kind != SourceKind::Code && !transcoded.source && path.find('/') != path.npos;
    const auto [result, versions] = find_or_compile(source, path, options, uses_disk);
    if (is_stamped && uses_disk && versions) remember_file(path, options, versions);
    raise_diagnostics(*result.unit);
    if (result.failure) raise_failure(*result.failure, result.unit->path);
    return *result.unit;
}

const Unit* load_file(String* path, SourceKind kind, FunctionRef<void()> on_found, std::optional<std::string> source) {
    if (!may_use_path(path->view())) return nullptr;
    if (remembers_files()) {
        if (const Unit* unit = recall_file(path, compile_settings(kind)))
            return on_found(), raise_diagnostics(*unit), unit;
        stamp_file(path);
    }
    if (!source) source = read_file(std::string(path->view()));
    return source ? (on_found(), &compile_source(*source, path->view(), kind, remembers_files())) : nullptr;
}

void declare_hoisted(const Unit& unit) {
    declare_functions(unit);
    for (const auto& klass : unit.classes) {
        if (klass->binding == ClassDef::Binding::Hoisted) declare_class(*klass);
        if (klass->binding == ClassDef::Binding::WhenPossible) try_declare_class_early(*klass);
    }
}

void run_main_unit(const Unit& unit) {
    if (unit.path.view().starts_with('/')) note_as_included(String::make(unit.path));
    declare_hoisted(unit);
    run_unit(unit, {&global_variable_table()});
}

Owned run_file(String* name, Inclusion inclusion, const Surroundings& surroundings) {
    if (name->size() == 0) throw_value_error("Path must not be empty");
    const bool once = inclusion == Inclusion::IncludeOnce || inclusion == Inclusion::RequireOnce;
    if (name->view().find('\0') != std::string_view::npos) {
        if (once) warning("{}(): Filename cannot contain null bytes", keyword_of(inclusion));
        return give_up(name->data(), inclusion);
    }
    const bool reads_ahead =
        !remembers_files() && !needs_wrapper(name->view()) && !(once && included_paths()->contains(name));
    std::optional<std::string> content = reads_ahead ? read_file_ahead(name) : std::nullopt;
    Rc<String> path = resolve_known_file(name);
    const Unit* unit = nullptr;
    Rc<Resource> stream;
    if (needs_wrapper((path ? path.get() : name)->view())) {
        std::string url((path ? path.get() : name)->view());
        stream = open_through_wrapper(url);
        path = String::make(url);
        if (stream && once && !note_as_included(path)) return true;
        if (const std::optional<std::string> source = stream ? read_included_stream(stream) : std::nullopt)
            unit = compile_and_declare([&] { return &compile_source(*source, url, SourceKind::IncludedFile); });
    } else {
        if (once && path && included_paths()->contains(path)) return true;
        errno = ENOENT;
        const auto on_found = [&] {
            if (once) note_as_included(path);
        };
        const auto load = [&] { return load_file(path, SourceKind::IncludedFile, on_found, std::move(content)); };
        if (path) unit = compile_and_declare(load);
        if (!unit)
            warning("{}({}): Failed to open stream: {}", keyword_of(inclusion), name->view(), std::strerror(errno));
    }
    if (!unit) return give_up(name->view(), inclusion);
    if (!once) note_as_included(path);
    stream = nullptr;
    check_pending_exception();
    const bool only_declares = unit->main->ops.size() == 1; // That one is the `return 1` at the end of each file.
    return only_declares ? Owned(1) : run_unit(*unit, surroundings);
}

Owned run_eval(String* code, const Surroundings& surroundings) {
    if (code->size() == 0) return false;
    const SourcePosition here = current_position();
    const std::string path = fmt::format("{}({}) : eval()'d code", here.file, here.line);
    const Unit& unit = compile_source(code->view(), path, SourceKind::Code);
    declare_hoisted(unit);
    return run_unit(unit, surroundings);
}

Owned include_file(String* path, bool once) {
    VariableTable variables;
    return run_file(path, once ? Inclusion::RequireOnce : Inclusion::Require, {&variables});
}

ArrayRc included_files() {
    ArrayRc list;
    for (auto [path, unused] : *included_paths()) list.append(path.to_value());
    return list;
}

} // namespace zou
