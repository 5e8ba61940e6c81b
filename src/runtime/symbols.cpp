// The names of functions and classes. Each name that the program mentions or declares has a request slot.
#include "runtime/symbols.h"

#include "base/permanent.h"
#include "runtime/autoload.h"
#include "runtime/builtin_registry.h"
#include "runtime/disabled_functions.h"
#include "runtime/errors.h"
#include "runtime/exchange.h"
#include "runtime/linker/linker.h"
#include "runtime/lower_name.h"
#include "runtime/name_lookup.h"
#include "value/array.h"

#include <vector>

namespace zou {

struct FunctionBinding {
    LowPointer<Function*> slot;
    LowPointer<Function> function;
};

namespace {

template <class T> struct Slots {
    /// Those that tell what their name means. Beside lower-case names it has their declared spellings.
    NameTable<T*> telling;
    /// Those of built-ins, which are filled on the first look-up and last for all requests.
    NameTable<T*> of_builtins;
};

constinit Slots<Function> function_slots;
constinit Slots<Class> class_slots;
constinit NameTable<Function> builtin_functions;
constinit NameTable<Class> builtin_classes;

struct Declarations {
    std::vector<Function*> functions;
    std::vector<std::pair<String*, Class*>> classes;
    /// Aliases may be made up as the script runs, so one gets no slot until the program mentions it. These are the
    /// places in `classes` of those that had none.
    ArrayRc slotless_aliases;
};
constexpr RequestLocal<Declarations> declared;
constinit bool has_slotless_aliases = false;

template <class T> T* find_slotless(std::string_view lower_name) {
    if constexpr (std::is_same_v<T, Class>) {
        if (!has_slotless_aliases) return nullptr;
        const Value place = declared->slotless_aliases->find(String::make(lower_name));
        if (place.is_int()) return declared->classes[place.as_int()].second;
    }
    return nullptr;
}

/// The one built-in class with a second name.
std::string_view first_name_of(std::string_view lower_name) {
    return lower_name == "dom\\domexception" ? "domexception" : lower_name;
}

bool names_builtin(const Slots<Class>&, std::string_view lower_name) {
    return find_class_declaration(first_name_of(lower_name));
}
bool names_builtin(const Slots<Function>&, std::string_view lower_name) {
    return find_function_declaration(lower_name) && !is_disabled_function(lower_name);
}

template <class T> T** slot_in(Slots<T>& slots, std::string_view lower_name) {
    T** slot = slots.telling.find(lower_name);
    if (slot || (slot = slots.of_builtins.find(lower_name))) return slot;
    if (names_builtin(slots, lower_name))
        return slots.of_builtins.set(intern(lower_name), slot = make_permanent<T*>()), slot;
    slots.telling.set(intern(lower_name), slot = allocate_request_slots<T*>());
    *slot = find_slotless<T>(lower_name);
    return slot;
}

template <class T> T** slot_by_spelling(Slots<T>& slots, std::string_view name) {
    T** slot = slots.telling.find(name);
    return slot ? slot : slot_in(slots, LowerName(name));
}

/// Names that come from the program's data get a slot only once they are bound.
template <class T> T* find_in(Slots<T>& slots, std::string_view name, T* (*find_builtin)(std::string_view)) {
    if (T** spelled = slots.telling.find(name)) return *spelled;
    const LowerName lower(name);
    const bool is_lower = lower.view() == name;
    T** slot = is_lower ? nullptr : slots.telling.find(lower);
    if (!slot) {
        T* builtin = find_builtin(lower);
        if (!builtin) return find_slotless<T>(lower);
        *(slot = slot_in(slots, lower)) = builtin;
        slots.telling.set(intern(lower), slot);
    }
    if (!is_lower && *slot && (*slot)->name->view() == name) slots.telling.set(interned((*slot)->name), slot);
    return *slot;
}

/// The same for a string of the program. A literal may have a slot before it is bound, and then the slot tells all.
template <class T>
ZOU_INLINE T* find_by_string(Slots<T>& slots, const String* name, T* (*find_builtin)(std::string_view)) {
    struct Line {
        LowPointer<const String> literal;
        LowPointer<T*> slot;
    };
    if (!name->is_permanent()) return find_in(slots, unqualified(name->view()), find_builtin);
    constexpr size_t line_count = 4096; // WordPress names many hundreds of callbacks in each request.
    static constinit Line* lines = nullptr;
    if (!lines) [[unlikely]]
        lines = make_permanent_array<Line>(line_count).data();
    Line& line = lines[reinterpret_cast<uintptr_t>(name) / 16 % line_count];
    if (line.literal != name) [[unlikely]] {
        const LowerName lower(unqualified(name->view()));
        T** const slot = slot_in(slots, lower);
        if (T* builtin = find_builtin(lower)) *slot = builtin;
        line = {name, slot};
    }
    return *line.slot;
}

Class* find_builtin_class(std::string_view lower_name) {
    lower_name = first_name_of(lower_name);
    if (Class* klass = builtin_classes.find(lower_name)) return klass;
    const BuiltinClass* declaration = find_class_declaration(lower_name);
    if (!declaration) return nullptr;
    Class* klass = link_builtin_class(*declaration);
    builtin_classes.set(intern(lower_name), klass);
    return klass;
}

bool is_valid_class_name(std::string_view name) {
    for (const char c : name) {
        if (!is_alnum(c) && c != '_' && c != '\\' && static_cast<unsigned char>(c) < 0x80) return false;
    }
    return !name.empty();
}

Class* autoload_if_possible(std::string_view name) {
    name = unqualified(name);
    return !autoloaders().empty() && is_valid_class_name(name) && !is_being_linked(name) ? autoload_class(name)
                                                                                         : nullptr;
}

} // namespace

Function** function_slot(std::string_view name) { return slot_by_spelling(function_slots, name); }
Class** class_slot(std::string_view name) { return slot_by_spelling(class_slots, name); }

bool is_disabled_function(std::string_view lower_name) {
    if (!is_offered_by_interface(lower_name)) return true;
    return is_listed_as_disabled(lower_name) && lower_name != "exit" && lower_name != "die";
}

Function* find_builtin_function(std::string_view lower_name) {
    if (Function* function = builtin_functions.find(lower_name)) return function;
    const BuiltinFunction* declaration = find_function_declaration(lower_name);
    if (!declaration || is_disabled_function(lower_name)) return nullptr;
    Function* function = make_builtin_function(*declaration);
    builtin_functions.set(intern(lower_name), function);
    return function;
}

Function* builtin_function_even_if_disabled(std::string_view lower_name) {
    if (Function* function = find_builtin_function(lower_name)) return function;
    static constinit decltype(builtin_functions) hidden;
    if (!hidden.find(lower_name))
        hidden.set(intern(lower_name), make_builtin_function(*find_function_declaration(lower_name)));
    return hidden.find(lower_name);
}

Function* find_function(std::string_view name) { return find_in(function_slots, name, find_builtin_function); }

Function* function_named(const String* name) { return find_by_string(function_slots, name, find_builtin_function); }

Function** declare_function(const FunctionDef& def) {
    if (const Function* taken = find_function(def.name)) {
        std::string message = fmt::format("Cannot redeclare function {}()", def.name.view());
        if (const FunctionDef* first = taken->def) {
            message += fmt::format(" (previously declared in {}:{})", first->unit->path.view(), first->line_start);
        }
        fatal_error_at(E_COMPILE_ERROR, {def.unit->path, def.line_start}, message);
    }
    Function** const slot = function_slot(def.name);
    declared->functions.push_back(*slot = Function::shared(def, nullptr));
    return slot;
}

// A server declares the same functions in each request, and then need not even read their definitions.
void declare_functions(const Unit& unit) {
    if (unit.functions.empty()) return;
    if (!unit.bindings) {
        FunctionBinding* const bindings = make_permanent_array<FunctionBinding>(unit.functions.size()).data();
        for (FunctionBinding* next = bindings; const auto& def : unit.functions) {
            Function** const slot = declare_function(*def);
            *next++ = {slot, *slot};
        }
        unit.bindings = bindings;
        return;
    }
    for (const auto [slot, function] : std::span(unit.bindings.get(), unit.functions.size())) {
        if (*slot) declare_function(*function->def); // It ends the request.
        declared->functions.push_back(*slot = function);
    }
}

Class* find_class(std::string_view name) { return find_in(class_slots, unqualified(name), find_builtin_class); }

Class* find_or_autoload_class(std::string_view name) {
    Class* klass = find_class(name);
    return klass ? klass : autoload_if_possible(name);
}

Class* class_named(const String* name, bool autoloads) {
    Class* klass = find_by_string(class_slots, name, find_builtin_class);
    return klass || !autoloads ? klass : autoload_if_possible(name->view());
}

Class* require_class(std::string_view name) {
    Class* klass = find_or_autoload_class(name);
    if (!klass) throw_error("Class \"{}\" not found", name.substr(0, name.find('\0')));
    return klass;
}

Class* builtin_class(std::string_view name) { return find_builtin_class(LowerName(name)); }

void bind_class(Class* klass, Class** slot) { declared->classes.emplace_back(klass->name, *slot = klass); }

size_t bound_class_count() { return declared->classes.size(); }

bool declare_class_alias(std::string_view alias, Class* klass) {
    Rc<String> name = String::make(LowerName(unqualified(alias)));
    Class** const slot = class_slots.telling.find(name);
    if ((slot && *slot) || names_builtin(class_slots, name->view())) return false;
    if (slot) {
        *slot = klass;
    } else {
        Value& place = declared->slotless_aliases.cell(name);
        if (!place.is_null()) return false;
        place = declared->classes.size();
        if (!std::exchange(has_slotless_aliases, true)) at_request_end([] { has_slotless_aliases = false; });
    }
    declared->classes.emplace_back(name.leak(), klass);
    return true;
}

void for_each_user_class(FunctionRef<void(String*, Class*)> visit) {
    for (const auto& [name, klass] : declared->classes) visit(name, klass);
}

void for_each_user_function(FunctionRef<void(Function*)> visit) {
    for (Function* function : declared->functions) visit(function);
}

} // namespace zou
