#include "runtime/linker/variance.h"

#include "base/ascii.h"
#include "runtime/attributes.h"

#include <algorithm>

namespace zou {

namespace {

/// Answers are ordered, so that "and" is the least of them and "or" the greatest.
enum class Answer : uint8_t { No, Unknown, Yes };

template <class Range, class Ask> Answer for_all(const Range& range, Ask ask) {
    Answer answer = Answer::Yes;
    for (auto item = range.begin(); item != range.end() && answer != Answer::No; ++item)
        answer = std::min(answer, ask(*item));
    return answer;
}

template <class Range, class Ask> Answer for_any(const Range& range, Ask ask) {
    Answer answer = Answer::No;
    for (auto item = range.begin(); item != range.end() && answer != Answer::Yes; ++item)
        answer = std::max(answer, ask(*item));
    return answer;
}

std::string_view name_of(KnownClass known) { return known.klass ? known.klass->name->view() : known.def->name.view(); }

bool descends_from(KnownClass known, KnownClass ancestor, int depth = 0) {
    constexpr int deepest = 64; // Declarations that are still being loaded may form a cycle.
    if (!known || depth > deepest) return false;
    if (known.klass) return ancestor.klass && known.klass->is_a(ancestor.klass);
    const auto leads_there = [&](const RelativeText& name) {
        return !name.empty() && descends_from(find_known_class(name), ancestor, depth + 1);
    };
    return equals_ignoring_case(name_of(known), name_of(ancestor)) || leads_there(known.def->parent) ||
           std::any_of(known.def->interfaces.begin(), known.def->interfaces.end(), leads_there);
}

/// A type with `iterable` and `bool` spelled out, and `self` and `parent` replaced.
struct PlainType {
    using Intersection = std::vector<String*>;

    TypeMask mask;
    std::vector<Intersection> classes;

    explicit PlainType(const Type& type) : mask(type.mask & ~(type_mask::iterable | type_mask::boolean)) {
        if (type.mask & type_mask::boolean) mask |= type_mask::only_false | type_mask::only_true;
        for (const Type::Intersection parts : type.classes) {
            Intersection& names = classes.emplace_back();
            for (const ClassName& part : parts)
                names.push_back(part.relative_class() ? part.relative_class()->name : part.name);
        }
        if (!(type.mask & type_mask::iterable)) return;
        mask |= type_mask::array;
        classes.push_back({"Traversable"_s});
    }
};

class Judge {
public:
    Verdict verdict;

    Answer is_subtype(const Type& type, const Class* scope, const Type& wanted) {
        if (wanted.mask == type_mask::mixed) return type.mask == type_mask::void_type ? Answer::No : Answer::Yes;
        if (type.mask == type_mask::never) return Answer::Yes;
        if (type.classes.empty() && !(type.mask & ~wanted.mask)) return Answer::Yes;
        PlainType narrow(type), wide(wanted);
        if (narrow.mask & ~wide.mask & type_mask::late_static) {
            narrow.mask &= ~type_mask::late_static;
            narrow.classes.push_back({scope->name});
        }
        if ((wide.mask & type_mask::late_static) && scope->is(modifier::is_final))
            wide.classes.push_back({scope->name});
        if (wide.mask & type_mask::callable) wide.classes.push_back({"Closure"_s});
        if (narrow.mask & ~wide.mask) return Answer::No;
        return for_all(narrow.classes, [&](const PlainType::Intersection& parts) { return fits(parts, wide); });
    }

    Answer is_equivalent(const Type& left, const Type& right, const Class* scope) {
        if (!left.is_present() || !right.is_present())
            return left.is_present() == right.is_present() ? Answer::Yes : Answer::No;
        const Answer one_way = is_subtype(left, scope, right);
        return std::min(one_way, is_subtype(right, scope, left));
    }

    Answer operator()(MethodObligation pair) {
        const Function *own = pair.own, *inherited = pair.inherited;
        const Answer parameters = takes_same_arguments(own, inherited);
        if (parameters == Answer::No || !inherited->return_type.is_present()) return parameters;
        Answer result = Answer::No;
        if (own->return_type.is_present()) result = is_subtype(own->return_type, own->scope, inherited->return_type);
        if (result != Answer::No || !inherited->is(modifier::tentative_return_type))
            return std::min(parameters, result);
        const bool is_excused = !own->def || find_attribute(own->def->attributes, "ReturnTypeWillChange");
        if (!is_excused) verdict.kind = Verdict::Kind::Deprecated;
        return parameters;
    }

    Answer operator()(PropertyObligation pair) {
        const Type &own = pair.own->type, &inherited = pair.inherited->type;
        const Class* scope = pair.own->owner;
        if (own.is_present() && inherited.is_present() && pair.inherited->is(modifier::is_virtual)) {
            if (!pair.inherited->set_hook) return is_subtype(own, scope, inherited);
            if (!pair.inherited->get_hook) return is_subtype(inherited, scope, own);
        }
        return is_equivalent(own, inherited, scope);
    }

    Answer operator()(ConstantObligation pair) {
        return pair.own->type.is_present() ? is_subtype(pair.own->type, pair.own->owner, pair.inherited->type)
                                           : Answer::No;
    }

    Answer operator()(SetHookObligation pair) {
        const Type &property = pair.own->type, &parameter = pair.inherited->set_hook->parameters[0].type;
        if (!property.is_present() || !parameter.is_present()) return Answer::Yes;
        return pair.own == pair.inherited ? is_subtype(property, pair.own->owner, parameter)
                                          : is_subtype(parameter, pair.own->owner, property);
    }

private:
    KnownClass look_up(String* name) {
        verdict.consulted_classes = true;
        const KnownClass known = find_known_class(name->view());
        if (!known) verdict.missing_classes.push_back(name);
        return known;
    }

    Answer is_subclass(String* name, String* wanted) {
        const KnownClass known = look_up(name), ancestor = look_up(wanted);
        return !known || !ancestor ? Answer::Unknown : descends_from(known, ancestor) ? Answer::Yes : Answer::No;
    }

    Answer fits(const PlainType::Intersection& parts, const PlainType& wide) {
        const auto has_all = [&](auto relation) {
            return for_any(wide.classes, [&](const PlainType::Intersection& wanted_parts) {
                return for_all(wanted_parts, [&](String* wanted) {
                    return for_any(parts, [&](String* name) { return relation(name, wanted); });
                });
            });
        };
        // Equal names settle most cases, with no class looked up.
        const auto is_same = [](String* a, String* b) {
            return equals_ignoring_case(a->view(), b->view()) ? Answer::Yes : Answer::No;
        };
        if (has_all(is_same) == Answer::Yes) return Answer::Yes;
        if (wide.mask & type_mask::object) {
            return for_any(parts, [&](String* name) { return look_up(name) ? Answer::Yes : Answer::Unknown; });
        }
        return has_all(
            [&](String* a, String* b) { return is_same(a, b) == Answer::Yes ? Answer::Yes : is_subclass(a, b); });
    }

    Answer takes_same_arguments(const Function* own, const Function* inherited) {
        const Modifiers lost = inherited->modifiers & ~own->modifiers;
        if (own->required_parameters > inherited->required_parameters ||
            (lost & (modifier::by_reference | modifier::variadic))) {
            return Answer::No;
        }
        Answer answer = Answer::Yes;
        for (uint32_t i = 0; i < std::max(own->parameters.size(), inherited->parameters.size()); ++i) {
            const Parameter *parameter = own->parameter_for(i), *expected = inherited->parameter_for(i);
            if (!expected) break;
            if (!parameter || parameter->is(modifier::by_reference) != expected->is(modifier::by_reference))
                return Answer::No;
            if (!parameter->type.is_present() || parameter->type.mask == type_mask::mixed) continue;
            if (!expected->type.is_present()) return Answer::No;
            answer = std::min(answer, is_subtype(expected->type, inherited->scope, parameter->type));
        }
        return answer;
    }
};

} // namespace

Verdict judge(const Obligation& obligation) {
    Judge judge;
    const Answer answer = std::visit(judge, obligation);
    if (answer != Answer::Yes)
        judge.verdict.kind = answer == Answer::No ? Verdict::Kind::Broken : Verdict::Kind::Unknown;
    return std::move(judge.verdict);
}

bool is_same_type(const Type& left, const Type& right, const Class* scope) {
    return Judge().is_equivalent(left, right, scope) == Answer::Yes;
}

} // namespace zou
