// Looking at the frames: the current line and scope, arguments, and backtraces.
#include "runtime/attempt.h"
#include "runtime/closure.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"
#include "vm/code.h"

#include <algorithm>

namespace zou {

namespace {

bool is_leaving(const Frame* frame) {
    if (frame->function->def) return frame->at == &leaving_frame;
    return frame->function->is(modifier::initializer) || (frame->call_info & Frame::is_leaving_builtin);
}

/// A constant expression that only names a global constant counts as a part of the code that needs its value.
bool only_fetches_constant(const Function* function) {
    return function->is(modifier::initializer) && function->def->ops.size() == 2 &&
           function->def->ops[0].opcode == Opcode::FETCH_CONSTANT;
}

ZOU_INLINE Frame* visible(Frame* frame) {
    while (frame && (is_leaving(frame) || only_fetches_constant(frame->function))) frame = frame->caller;
    return frame;
}

Frame* innermost_visible() {
    give_up_any_attempt();
    return visible(request.frame);
}

SourcePosition position_in(const Function* function, const Instruction* at) {
    return {function->def->unit->path, function->code ? code_at(function, at).op_of(at).line : at->extended};
}

template <class Visit> ZOU_INLINE void for_each_argument(Frame* frame, Visit visit) {
    const Code* code = frame->function->code;
    const uint32_t count = frame->argument_count();
    const uint32_t in_slots = code ? std::min(count, code->fixed_parameter_count) : count;
    for (uint32_t i = 0; i < in_slots; ++i) visit(nullptr, frame->slots()[i]);

    if (in_slots == count && !(frame->call_info & Frame::has_named_extras)) return;
    const Value rest = code ? slot_at(frame, code->extra_arguments_slot()) : frame->slots()[count];
    if (code && has_one_extra_argument(frame->function, frame->call_info)) return visit(nullptr, rest);
    for (auto [key, argument] : *rest.as_array()) visit(key.is_string() ? key.as_string() : nullptr, argument);
}

/// A compact backtrace is a flat list. Each frame is a `Call`, packed in two ints, and then its arguments.
struct Call {
    LowPointer<Function> function;
    uint32_t argument_cells : 29;
    uint32_t has_object : 1;   ///< The call is on an object.
    uint32_t holds_object : 1; ///< That object comes before the arguments.
    uint32_t has_arguments : 1;
    LowPointer<Function> caller; ///< Null unless PHP code made the call.
    LowPointer<const Instruction> at;
};
static_assert(sizeof(Call) == 2 * sizeof(int64_t));

ArrayRc capture(const BacktraceOptions& options) {
    Frame* frame = innermost_visible();
    if (frame && options.skips_innermost) frame = visible(frame->caller);
    ArrayRc cells = ArrayRc::list(frame && frame->caller ? 24 : 0);
    for (uint32_t count = 0; frame && (options.limit == 0 || count < options.limit); ++count) {
        Function* function = frame->function;
        Frame* caller = visible(frame->caller);
        const bool starts_fiber =
            frame->caller && !frame->caller->function->def && frame->caller->function->is(modifier::initializer);
        const Frame* site = caller && caller->function->entry == enter_invoke_method ? visible(caller->caller) : caller;
        const bool has_php_caller = site && site->function->def && !starts_fiber;
        if (function->is(modifier::top_level) && !has_php_caller) {
            frame = caller;
            continue;
        }
        Object* object = function->is(modifier::top_level) ? nullptr : frame->context().object();
        Call call{function,
                  0,
                  object != nullptr,
                  object && options.with_objects,
                  options.with_arguments,
                  has_php_caller ? site->function : nullptr,
                  has_php_caller ? site->at.get() : nullptr};

        const uint32_t start = cells->size();
        cells.append(0);
        cells.append(0);
        if (call.holds_object) cells.append(object);
        if (options.with_arguments && !function->is(modifier::top_level)) {
            // Named arguments go in an array at the end, which a reference sets apart from the others.
            ArrayRc named;
            for_each_argument(frame, [&](String* name, Value argument) {
                argument = argument.is_undef() ? Value() : argument.deref();
                name ? named.set(Key::verbatim(name), argument) : void(cells.append(argument));
            });
            if (!named->is_empty()) cells.append(Reference::make(std::move(named)));
        }
        call.argument_cells = cells->size() - start - 2 - call.holds_object;
        const auto words = std::bit_cast<std::array<int64_t, 2>>(call);
        cells.cell_at(start) = words[0];
        cells.cell_at(start + 1) = words[1];
        frame = caller;
    }
    return cells;
}

ZOU_COLD Owned hide(Value argument) {
    Class* klass = builtin_class<"SensitiveParameterValue">();
    Rc<Object> wrapper = instantiate(klass);
    write_property(wrapper, "value"_s, argument, klass, false);
    return wrapper;
}

ZOU_INLINE Owned hide_if_sensitive(const Parameter* parameter, Value argument) {
    return parameter && parameter->is(modifier::sensitive) ? hide(argument) : Owned(argument);
}

ArrayRc expand_arguments(const Function* function, const Array* cells, uint32_t first, uint32_t count) {
    ArrayRc arguments = count ? ArrayRc::list(count) : ArrayRc();
    for (uint32_t i = 0; i < count; ++i) {
        const Value cell = cells->value_at(first + i);
        if (!cell.is_reference()) {
            arguments.append(hide_if_sensitive(function->parameter_for(i), cell));
            continue;
        }
        for (auto [name, argument] : *cell.deref().as_array())
            arguments.set(name, hide_if_sensitive(function->parameter_for(UINT32_MAX), argument));
    }
    return arguments;
}

/// Which keys an entry of a backtrace has, in their order.
enum Field : uint32_t { Position = 1, Name = 2, Scope = 4, Receiver = 8, Passed = 16 };

ArrayRc keys_for(uint32_t fields) {
    const std::pair<String*, Field> all[] = {{"file"_s, Position}, {"line"_s, Position},   {"function"_s, Name},
                                             {"class"_s, Scope},   {"object"_s, Receiver}, {"type"_s, Scope},
                                             {"args"_s, Passed}};
    ArrayRc keys;
    for (const auto& [key, field] : all)
        if (fields & field) keys.set(key, {});
    return keys;
}

/// Fills in an entry whose keys are known. It is a record, unless there is no room for more shapes.
class EntryWriter {
public:
    ZOU_INLINE EntryWriter(const Call& call, uint32_t fields) {
        static constinit const Array* shapes[2 * Passed] = {};
        if (call.caller) fields |= Position;
        if (!shapes[fields]) [[unlikely]]
            shapes[fields] = Array::shape_like(keys_for(fields));
        entry_ = shapes[fields] ? ArrayRc::record(shapes[fields]) : keys_for(fields);
        if (!call.caller) return;
        const SourcePosition position = position_in(call.caller, call.at);
        // Neighbouring calls are mostly in one file.
        static constinit String* latest_file = nullptr;
        static constinit const FunctionDef* latest_caller = nullptr;
        if (std::exchange(latest_caller, call.caller->def) != call.caller->def &&
            (!latest_file || latest_file->view() != position.file))
            latest_file = intern(position.file);
        put(latest_file);
        put(position.line);
    }

    ZOU_INLINE void put(Owned value) {
        entry_->shape() ? entry_.fill(std::move(value)) : replace(entry_.cell_at(next_), std::move(value));
        ++next_;
    }
    ArrayRc finish() { return std::move(entry_); }

private:
    ArrayRc entry_;
    Array::Position next_ = 0;
};

ArrayRc entry_with_position(const Call& call) { return EntryWriter(call, 0).finish(); }

bool is_on_line_of_use(const Call& call) {
    const FunctionDef& def = *call.function->def;
    const SourcePosition use = position_in(call.caller, call.at);
    return use.line == def.line_start && use.file == def.unit->path.view();
}

/// The file of the last entry that has one, or null.
Value last_file_in(const Array* trace) {
    for (uint32_t i = trace->size(); i-- > 0;)
        if (const Value file = trace->value_at(i).as_array()->get("file"_s); file.is_string()) return file;
    return {};
}

/// `path` is null for none.
void describe_inclusion(ArrayRc& entry, const Call& call, Value path) {
    const bool is_inclusion = call.at->opcode == Opcode::INCLUDE_OR_EVAL;
    const auto inclusion = is_inclusion ? static_cast<Inclusion>(call.at->extended) : Inclusion::Require;
    String* const keywords[] = {"eval"_s, "include"_s, "include_once"_s, "require"_s, "require_once"_s};
    if (inclusion != Inclusion::Eval && path.is_string() && call.has_arguments)
        entry.set("args"_s, ArrayRc::list_of({&path, 1}));
    entry.set("function"_s, keywords[static_cast<size_t>(inclusion)]);
}

} // namespace

Frame* current_user_frame() {
    Frame* frame = innermost_visible();
    while (frame && !frame->function->def) frame = visible(frame->caller);
    return frame;
}

Class* current_scope() {
    Frame* frame = innermost_visible();
    while (frame && !frame->function->def && !frame->function->scope) frame = visible(frame->caller);
    return frame ? frame->function->scope : nullptr;
}

SourcePosition position_of(const Frame* frame) {
    if (frame->at == &leaving_frame) return {frame->function->def->unit->path, frame->function->def->line_end};
    return position_in(frame->function, frame->at);
}

SourcePosition current_position() {
    const Frame* frame = current_user_frame();
    return frame ? position_of(frame) : SourcePosition{"Unknown", 0};
}

ArrayRc arguments_of(Frame* frame) {
    if (frame->argument_count() && !(frame->call_info & Frame::has_named_extras)) {
        const Code* code = frame->function->code;
        // All of them may be in the list of extra arguments already.
        if (code && code->fixed_parameter_count == 0 && !has_one_extra_argument(frame->function, frame->call_info)) {
            Array* rest = slot_at(frame, code->extra_arguments_slot()).as_array();
            if (!frame->function->reference_mask && rest->size() == frame->argument_count()) return rest;
        }
    }
    ArrayRc arguments = frame->argument_count() ? ArrayRc::list(frame->argument_count()) : ArrayRc();
    for_each_argument(frame, [&](String* name, Value argument) {
        argument = argument.is_undef() ? Value() : argument.deref();
        name ? arguments.set(Key::verbatim(name), argument) : void(arguments.append(argument));
    });
    return arguments;
}

ArrayRc capture_backtrace(bool with_arguments) { return capture({.with_arguments = with_arguments}); }

ArrayRc build_backtrace(const BacktraceOptions& options) { return expand_backtrace(capture(options)); }

ArrayRc expand_backtrace(const Array* captured) {
    ArrayRc trace = captured->is_empty() ? ArrayRc() : ArrayRc::list(captured->size() / 2);
    for (uint32_t next = 0; next < captured->size();) {
        const auto call =
            std::bit_cast<Call>(std::array{captured->value_at(next).as_int(), captured->value_at(next + 1).as_int()});
        const Function* function = call.function;
        const uint32_t first_argument = next + 2 + call.holds_object;
        const bool is_innermost = next == 0;
        next = first_argument + call.argument_cells;

        ArrayRc entry;
        if (function->is(modifier::top_level)) {
            entry = entry_with_position(call);
            describe_inclusion(entry, call, is_innermost ? Owned() : Owned(String::make(function->def->unit->path)));
        } else if (function->is(modifier::initializer)) {
            // One that stands on the line of its use, as a parameter's default does, is no call of its own.
            if (!call.caller || call.caller->is(modifier::initializer) || call.at->opcode == Opcode::RECV_INIT ||
                call.at->opcode == Opcode::DECLARE_CONST || call.at->opcode == Opcode::BIND_STATIC ||
                is_on_line_of_use(call))
                continue;
            entry = entry_with_position(call);
            entry.set("function"_s, "[constant expression]"_s);
        } else {
            EntryWriter writer(call, Name | (function->scope ? Scope : 0) | (call.holds_object ? Receiver : 0) |
                                         (call.has_arguments ? Passed : 0));
            writer.put(function->name);
            if (function->scope) writer.put(function->scope->name);
            if (call.holds_object) writer.put(captured->value_at(first_argument - 1));
            if (function->scope) writer.put(call.has_object ? "->"_s : "::"_s);
            if (call.has_arguments)
                writer.put(expand_arguments(function, captured, first_argument, call.argument_cells));
            entry = writer.finish();
        }
        // What an inclusion calls before the file runs, such as an error handler, is called from within it.
        const bool is_within_inclusion = function->def && !function->is(modifier::top_level) && call.caller &&
                                         call.at->opcode == Opcode::INCLUDE_OR_EVAL;
        const Value path = is_within_inclusion ? last_file_in(trace) : Value();
        trace.append(std::move(entry));
        if (!is_within_inclusion) continue;
        entry = entry_with_position(call);
        describe_inclusion(entry, call, path);
        trace.append(std::move(entry));
    }
    return trace;
}

} // namespace zou
