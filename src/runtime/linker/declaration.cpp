// Declaring a class in a request: loading what it needs, building it or finding it built, and settling its obligations.
//
// An obligation may need a class that extends the one being declared. So a class that is built, but still has open
// obligations, can already serve as a parent; it gets its name once they are settled.
#include "base/permanent.h"
#include "base/scope_exit.h"
#include "runtime/attributes.h"
#include "runtime/conversions.h"
#include "runtime/linker/linker.h"
#include "runtime/linker/linking.h"
#include "runtime/symbols.h"

#include <algorithm>
#include <deque>
#include <forward_list>

namespace zou {

struct BuiltClass {
    Class* klass;
    Dependencies dependencies;
    std::vector<Obligation> obligations;
    bool has_old_serialization;
};

/// A name in a declaration.
struct Mention {
    LowPointer<String> name;
    LowPointer<Class*> slot;

    static Mention of(std::string_view name) { return {intern(name), class_slot(name)}; }
};

/// What lasts for the process of one declaration in the source.
struct ClassBuilds {
    Class** slot;
    const Mention* mentions; ///< The parent, the traits and the interfaces.
    std::forward_list<BuiltClass> variants;
    Class** anonymous = nullptr; ///< A request slot: the class, if it is anonymous and has been declared.
};

namespace {

ClassBuilds& builds_of(const ClassDef& def) {
    if (def.builds) return *def.builds;
    Mention* next = make_permanent_array<Mention>(1 + def.traits.size() + def.interfaces.size()).data();
    def.builds = make_permanent<ClassBuilds>(class_slot(def.name), next);
    if (!def.parent.empty()) *next++ = Mention::of(def.parent);
    for (const auto* names : {&def.traits, &def.interfaces})
        for (const RelativeText& name : *names) *next++ = Mention::of(name);
    return *def.builds;
}

struct Declaration {
    const ClassDef& def;
    Class* klass = nullptr; ///< Null until its dependencies are loaded.
    bool is_built = false, is_bound = false;
    bool is_relied_on = false; ///< Another class's obligation was settled on the promise that this one will exist.
    std::vector<Obligation> open;
    Rc<Object> thrown; ///< By the handler of a deprecation. It waits until the class is declared.

    void raise_deprecation(FunctionRef<void()> raise) {
        if (thrown) return;
        try {
            raise();
        } catch (const Unwind&) {
            if (request.exception->is_permanent()) throw;
            thrown = Rc<Object>::adopt(std::exchange(request.exception, nullptr));
        }
    }
};

struct Progress {
    std::vector<Declaration*> declarations; ///< Those that have begun and not ended.
    std::deque<String*> wanted;             ///< The classes that open obligations need.
};
constexpr RequestLocal<Progress> progress;

Declaration* find_declaration(std::string_view name) {
    for (Declaration* declaration : progress->declarations) {
        if (!declaration->is_bound && equals_ignoring_case(declaration->def.name, name)) return declaration;
    }
    return nullptr;
}

Class* load(Mention mention, const char* kind) {
    if (*mention.slot) return *mention.slot;
    const std::string_view name = mention.name->view();
    const Declaration* declaration = find_declaration(name);
    Class* klass = declaration && declaration->is_built ? declaration->klass : find_or_autoload_class(name);
    if (!klass) throw_error("{} \"{}\" not found", kind, name);
    return klass;
}

Dependencies load_dependencies(const ClassDef& def) {
    Dependencies loaded;
    const Mention* next = builds_of(def).mentions;
    if (!def.parent.empty()) loaded.parent = load(*next++, "Class");
    for (uint32_t i = 0; i < def.traits.size(); ++i) {
        Class* trait = load(*next++, "Trait");
        const std::string_view user = def.name.view().substr(0, def.name.view().find('\0'));
        if (trait->kind != ClassKind::Trait)
            throw_error("{} cannot use {} - it is not a trait", user, trait->display_name());
        if (trait->is(modifier::deprecated)) {
            report_deprecation(fmt::format("Trait {} used by {}", trait->display_name(), user), trait->def->attributes,
                               trait);
        }
        if (std::find(loaded.traits.begin(), loaded.traits.end(), trait) == loaded.traits.end())
            loaded.traits.push_back(trait);
    }
    for (uint32_t i = 0; i < def.interfaces.size(); ++i) loaded.interfaces.push_back(load(*next++, "Interface"));
    return loaded;
}

/// Code that is evaluated twice from one line gives its anonymous classes the same names.
String* name_for(const ClassDef& def) {
    static constinit uint32_t renamed = 0;
    const bool is_taken = (def.modifiers & modifier::anonymous) && find_class(def.name);
    return is_taken ? intern(fmt::format("{}{:x}", def.name.view(), ++renamed)) : intern(def.name);
}

bool has_old_serialization(const Class* klass) {
    return !klass->is_interface() && klass->kind != ClassKind::Trait && !klass->is(modifier::is_abstract) &&
           klass->methods.find("unserialize"_s) && klass->is_a(builtin_class<"Serializable">()) &&
           !(klass->methods.find("__serialize"_s) && klass->methods.find("__unserialize"_s));
}

const BuiltClass& build(Declaration& declaration, Dependencies dependencies) {
    const ClassDef& def = declaration.def;
    std::forward_list<BuiltClass>& variants = builds_of(def).variants;
    for (const BuiltClass& variant : variants) {
        if (variant.dependencies == dependencies) return variant;
    }
    auto* klass = make_permanent<Class>(name_for(def));
    klass->kind = def.kind;
    klass->modifiers = def.modifiers;
    klass->def = &def;
    klass->enum_backing_type = def.enum_backing_type;
    declaration.klass = klass;
    Linking linking{klass, dependencies};
    build_class(linking);
    return variants.emplace_front(
        BuiltClass{klass, std::move(dependencies), std::move(linking.obligations), has_old_serialization(klass)});
}

/// For an exception that is thrown when the class is half in use already.
[[noreturn]] void fail_without_retreat(const ClassDef& def, std::string_view activity) {
    if (request.exception->is_permanent()) throw Unwind{};
    const Rc<Object> exception = Rc<Object>::adopt(std::exchange(request.exception, nullptr));
    fatal_error_at(E_ERROR, {def.unit->path, def.line_start},
                   fmt::format("During inheritance of {}{}: Uncaught {}", intern(def.name)->data(), activity,
                               to_string(exception)->view()));
}

Dependencies load_dependencies(const Declaration& declaration) {
    try {
        return load_dependencies(declaration.def);
    } catch (const Unwind&) {
        if (declaration.is_relied_on) fail_without_retreat(declaration.def, " with variance dependencies");
        throw;
    }
}

/// Reports on each open obligation but those that need missing classes, if `may_wait`.
void settle(Declaration& declaration, bool may_wait) {
    for (const Obligation& obligation : std::exchange(declaration.open, {})) {
        const Verdict verdict = judge(obligation);
        if (verdict.kind == Verdict::Kind::Unknown && may_wait) {
            declaration.open.push_back(obligation);
            progress->wanted.insert(progress->wanted.end(), verdict.missing_classes.begin(),
                                    verdict.missing_classes.end());
        } else if (verdict.kind == Verdict::Kind::Deprecated) {
            declaration.raise_deprecation([&] { report_verdict(declaration.klass, obligation, verdict); });
        } else {
            report_verdict(declaration.klass, obligation, verdict);
        }
    }
}

void load_wanted_classes(const Class* klass) {
    for (std::deque<String*>& wanted = progress->wanted; !wanted.empty();) {
        const std::string_view name = wanted.front()->view();
        wanted.pop_front();
        try {
            find_or_autoload_class(name);
        } catch (const Unwind&) {
            fail_without_retreat(*klass->def, fmt::format(", while autoloading {}", name));
        }
    }
}

/// The unfinished declarations that the class builds on.
std::vector<Declaration*> unfinished_ancestors(const Class* klass) {
    std::vector<Declaration*> found;
    for (Declaration* other : progress->declarations) {
        if (other->is_built && !other->is_bound && other->klass != klass && klass->is_a(other->klass))
            found.push_back(other);
    }
    return found;
}

void finish(Declaration& declaration) {
    if (declaration.is_bound) return;
    for (Declaration* ancestor : unfinished_ancestors(declaration.klass)) finish(*ancestor);
    settle(declaration, false);
    declaration.is_bound = true;
    const bool has_own_name = !(declaration.def.modifiers & modifier::anonymous);
    bind_class(declaration.klass,
               has_own_name ? builds_of(declaration.def).slot : class_slot(declaration.klass->name->view()));
}

/// If `is_early`, it gives up with null rather than autoload for an obligation.
Class* link(const ClassDef& def, bool is_early) {
    Declaration declaration{def};
    progress->declarations.push_back(&declaration);
    const ScopeExit end([&] { std::erase(progress->declarations, &declaration); });

    const BuiltClass& built = build(declaration, load_dependencies(declaration));
    declaration.klass = built.klass;
    declaration.open = built.obligations;
    const auto is_unknown = [](const Obligation& obligation) {
        return judge(obligation).kind == Verdict::Kind::Unknown;
    };
    if (is_early && std::any_of(declaration.open.begin(), declaration.open.end(), is_unknown)) return nullptr;

    declaration.is_built = true;
    settle(declaration, true);
    if (built.has_old_serialization) declaration.raise_deprecation([&] { report_old_serialization(built.klass); });
    if (!declaration.open.empty() || !unfinished_ancestors(built.klass).empty()) load_wanted_classes(built.klass);
    finish(declaration);
    if (declaration.thrown) throw_object(declaration.thrown);
    return built.klass;
}

/// The class that has the name of `def`, if any.
KnownClass find_namesake(const ClassDef& def) {
    // Once it has been built, the name is known to be no built-in's.
    const bool is_free =
        def.builds && !def.builds->variants.empty() && !*def.builds->slot && !find_declaration(def.name);
    return is_free ? KnownClass() : find_known_class(def.name);
}

void check_name_is_free(const ClassDef& def) {
    const KnownClass taken = find_namesake(def);
    if (!taken) return;
    const ClassDef* first = taken.klass ? taken.klass->def : taken.def;
    std::string message = fmt::format("Cannot redeclare {} {}", taken.klass ? taken.klass->kind_name() : "class",
                                      taken.klass ? taken.klass->display_name() : def.name.view());
    if (first) message += fmt::format(" (previously declared in {}:{})", first->unit->path.view(), first->line_start);
    fatal_error_at(E_COMPILE_ERROR, {def.unit->path, def.line_start}, message);
}

} // namespace

void report_old_serialization(const Class* klass) {
    if (!has_old_serialization(klass)) return;
    raise_at(E_DEPRECATED, position_in_class(klass),
             fmt::format("{} implements the Serializable interface, which is deprecated. Implement __serialize() and "
                         "__unserialize() instead (or in addition, if support for old PHP versions is necessary)",
                         klass->display_name()));
}

bool is_being_linked(std::string_view name) { return find_declaration(name) != nullptr; }

KnownClass find_known_class(std::string_view name) {
    if (const Class* klass = find_class(name)) return {klass};
    Declaration* declaration = find_declaration(name);
    if (!declaration) return {};
    declaration->is_relied_on = true;
    return {declaration->klass, &declaration->def};
}

Class* declare_class(const ClassDef& def) {
    if (!(def.modifiers & modifier::anonymous)) {
        check_name_is_free(def);
        return link(def, false);
    }
    Class**& slot = builds_of(def).anonymous;
    if (!slot) slot = allocate_request_slots<Class*>();
    return *slot ? *slot : *slot = link(def, false);
}

Class* try_declare_class_early(const ClassDef& def) {
    const auto is_declared = [](const RelativeText& name) { return name.empty() || find_class(name); };
    const bool is_possible = !find_namesake(def) && is_declared(def.parent) &&
                             std::all_of(def.traits.begin(), def.traits.end(), is_declared) &&
                             std::all_of(def.interfaces.begin(), def.interfaces.end(), is_declared);
    return is_possible ? link(def, true) : nullptr;
}

} // namespace zou
