// Between the caller's variables and arrays.
#include "base/ascii.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/visiting.h"

#include <algorithm>

namespace zou {

namespace {

/// The slot of a variable that the function itself names, which is found without making its table. Or null.
ZOU_INLINE const Value* slot_named(Frame* frame, const String* name) {
    struct Line {
        const FunctionDef* def;
        const String* literal;
        size_t number;
    };
    static constinit Line lines[256]{};
    const FunctionDef* def = frame->function->def;
    if (frame->function->is(modifier::top_level) || !name->is_permanent()) return nullptr;
    Line& line = lines[(name->hash() + reinterpret_cast<uintptr_t>(def) / 8) % std::size(lines)];
    if (line.def != def || line.literal != name) {
        const auto is_wanted = [name](std::string_view known) { return known == name->view(); };
        line = {def, name,
                static_cast<size_t>(std::ranges::find_if(def->variables, is_wanted) - def->variables.begin())};
    }
    return line.number < def->variables.size() ? frame->slots() + line.number : nullptr;
}

ZOU_INLINE const Value* find_variable(Frame* frame, String* name) {
    const Value* slot = slot_named(frame, name);
    return slot && !slot->is_undef() ? slot : variables_of(frame).find(name);
}

void compact_into(ArrayRc& result, Frame* caller, Value names, size_t argument) {
    if (names.is_array()) {
        const Visit visit(names.as_array());
        if (visit.is_repeated()) throw_error("Recursion detected");
        for (const auto entry : *names.as_array()) compact_into(result, caller, entry.value.deref(), argument);
    } else if (!names.is_string()) {
        function_warning("Argument #{} must be string or array of strings, {} given", argument, value_name(names));
    } else if (names.as_string()->view() == "this") {
        if (Object* self = caller->context().object()) result.set("this"_s, self);
    } else if (const Value* cell = find_variable(caller, names.as_string())) {
        result.set(Key::verbatim(names.as_string()), cell->deref());
    } else {
        function_warning("Undefined variable ${}", names.as_string()->view());
    }
}

ArrayRc compact(Value first, Arguments others) {
    refuse_dynamic_call();
    ArrayRc result = ArrayRc::map(others.size() + 1);
    Frame* const caller = current_user_frame();
    for (size_t i = 0; i <= others.size(); ++i) compact_into(result, caller, i == 0 ? first : others[i - 1], i + 1);
    return result;
}

enum Extraction { Overwrite, Skip, PrefixSame, PrefixAll, PrefixInvalid, PrefixIfExists, IfExists, AsReferences = 256 };

bool is_variable_name(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) &&
           std::all_of(name.begin(), name.end(), [](char c) { return is_alnum(c) || c == '_' || (c & 0x80); });
}

/// The variable that the element with this key goes to, or null.
Rc<String> target_name(Variables& variables, Key key, int64_t mode, std::string_view prefix) {
    if (key.is_int() && mode != PrefixAll && mode != PrefixInvalid) return nullptr;
    Rc<String> name = to_string(key.to_value());
    const bool is_this = name->view() == "this", exists = variables.find(name) != nullptr;
    if (name->size() == 0 && (mode == PrefixSame || mode == PrefixAll)) return nullptr;
    if (mode == Skip ? exists || is_this : (mode == IfExists || mode == PrefixIfExists) && !exists) return nullptr;
    const bool takes_prefix = mode == PrefixAll || mode == PrefixIfExists ||
                              (mode == PrefixSame && (exists || is_this)) ||
                              (mode == PrefixInvalid && (is_this || !is_variable_name(name->view())));
    if (takes_prefix) name = String::make(fmt::format("{}_{}", prefix, name->view()));
    if (name->view() == "this") throw_error("Cannot re-assign $this");
    return is_variable_name(name->view()) ? name : nullptr;
}

int64_t extract(ByReference source, int64_t flags, std::string_view prefix) {
    const int64_t mode = flags & ~AsReferences;
    if (mode < Overwrite || mode > IfExists) throw_argument_error(2, "must be a valid extract type");
    if (mode > Skip && mode < IfExists && passed_argument_count() < 3) {
        throw_argument_error(3, "is required when using this extract type");
    }
    if (!prefix.empty() && !is_variable_name(prefix)) throw_argument_error(3, "must be a valid identifier");
    refuse_dynamic_call();

    if (flags & AsReferences) {
        ArrayRc& array = source.array();
        for (Array::Position at = array->seek(0); at != array->end_position(); at = array->seek(at + 1)) {
            Reference::wrap(array.cell_at(at));
        }
    }
    const Rc<Array> array = source.value().as_array();
    Variables& variables = variables_of(current_user_frame());
    int64_t count = 0;
    for (const auto [key, value] : *array) {
        const Rc<String> name = target_name(variables, key, mode, prefix);
        if (!name) continue;
        ++count;
        if (name->view() == "GLOBALS") continue;
        if (flags & AsReferences) {
            replace(variables.cell(name), value);
        } else {
            assign(variables.cell(name), value.deref());
        }
    }
    return count;
}

constexpr BuiltinFunction functions[] = {
    function<compact>("compact($var_name, ...$var_names): array"),
    function<extract>("extract(array &?$array, int $flags = EXTR_OVERWRITE, string $prefix = ''): int"),
};
constexpr BuiltinConstant constants[] = {
    constant("EXTR_OVERWRITE", Overwrite),          constant("EXTR_SKIP", Skip),
    constant("EXTR_PREFIX_SAME", PrefixSame),       constant("EXTR_PREFIX_ALL", PrefixAll),
    constant("EXTR_PREFIX_INVALID", PrefixInvalid), constant("EXTR_PREFIX_IF_EXISTS", PrefixIfExists),
    constant("EXTR_IF_EXISTS", IfExists),           constant("EXTR_REFS", AsReferences),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
