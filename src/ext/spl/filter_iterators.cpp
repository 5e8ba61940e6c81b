// FilterIterator, and its subclasses that filter by callback, by pattern or by having children.
#include "ext/spl/outer_iterator.h"
#include "ext/spl/warnings.h"
#include "runtime/conversions.h"

namespace zou::spl {

namespace {

void skip_refused(Outer& self) {
    Object* object = Object::of_native(self);
    while (self.fetch_if_valid() && !to_bool(call_named(object, "accept"_s))) self.steps->next();
}

void rewind(Outer& self) {
    self.checked().rewind();
    skip_refused(self);
}

void next(Outer& self) {
    self.checked().advance();
    skip_refused(self);
}

/// An iterator of the same class over the inner iterator's children.
template <class... A> Rc<Object> wrap_children(Outer& self, const A&... more_arguments) {
    return construct_object(Object::of_native(self)->klass, inner_children(self), more_arguments...);
}

Rc<Object> filtered_children(Outer& self) { return wrap_children(self); }

struct CallbackFilter {
    Callable callback;
    Owned callback_value;
    Outer outer;

    void visit(ValueVisitor visitor) const {
        visitor(callback.holder);
        visitor(callback_value);
        outer.visit(visitor);
    }
};

void construct_with_callback(CallbackFilter& self, Object* iterator, const Callable& callback) {
    self.outer.construct(iterator, "CallbackFilterIterator");
    self.callback = callback;
    self.callback_value = request.frame->slots()[1];
}

bool callback_accepts(CallbackFilter& self) {
    const Outer& outer = self.outer.checked();
    return outer.has_element() && !outer.key.is_undef() &&
           to_bool(call(self.callback, outer.value, outer.key, outer.inner));
}

Rc<Object> callback_children(CallbackFilter& self) { return wrap_children(self.outer, self.callback_value); }

enum RegexMode : int64_t { Match, GetMatch, AllMatches, Split, Replace };
constexpr int64_t use_key = 1, invert_match = 2;

struct RegexFilter {
    Rc<String> pattern;
    int64_t mode = Match, flags = 0, preg_flags = 0;
    Outer outer;

    RegexFilter& checked() { return outer.checked(), *this; }
    void visit(ValueVisitor visitor) const { outer.visit(visitor); }
};

int64_t mode_argument(uint32_t number, int64_t mode) {
    if (mode < Match || mode > Replace)
        throw_argument_error(number,
                             "must be RegexIterator::MATCH, RegexIterator::GET_MATCH, RegexIterator::ALL_MATCHES, "
                             "RegexIterator::SPLIT, or RegexIterator::REPLACE");
    return mode;
}

void construct_with_pattern(RegexFilter& self, Object* iterator, String* pattern, int64_t mode, int64_t flags,
                            int64_t preg_flags) {
    self.mode = mode_argument(3, mode);
    with_warnings_as("InvalidArgumentException", [&] { call_builtin("preg_match", pattern, String::empty()); });
    self.outer.construct(iterator, "RegexIterator");
    self.pattern = pattern;
    self.flags = flags;
    self.preg_flags = preg_flags;
}

/// Some modes replace the current element by what they found.
bool matches(RegexFilter& self, String* subject) {
    Outer& outer = self.outer;
    const Rc<Reference> found = Reference::make({});
    switch (self.mode) {
    case Match: return to_bool(call_builtin("preg_match", self.pattern, subject));
    case Split:
        outer.value = call_builtin("preg_split", self.pattern, subject, -1, self.preg_flags);
        return outer.value.is_array() && outer.value.as_array()->size() > 1;
    case Replace: {
        const Rc<String> replacement = to_string(Object::of_native(self)->slots()[0]);
        (self.flags & use_key ? outer.key : outer.value) =
            call_builtin("preg_replace", self.pattern, replacement, subject, -1, found);
        return to_bool(found->value);
    }
    default: {
        const Owned count = call_builtin(self.mode == GetMatch ? "preg_match" : "preg_match_all", self.pattern, subject,
                                         found, self.preg_flags);
        outer.value = found->value;
        return to_bool(count);
    }
    }
}

bool pattern_accepts(RegexFilter& self) {
    const Outer& outer = self.outer.checked();
    if (!outer.has_element() || (!(self.flags & use_key) && outer.value.is_array())) return false;
    return matches(self, to_string(self.flags & use_key ? outer.key : outer.value)) !=
           ((self.flags & invert_match) != 0);
}

bool pattern_accepts_branch(RegexFilter& self) {
    const Value value = self.outer.checked().value;
    return value.is_array() ? !value.as_array()->is_empty() : pattern_accepts(self);
}

Rc<Object> pattern_children(RegexFilter& self) {
    return wrap_children(self.checked().outer, self.pattern, self.mode, self.flags, self.preg_flags);
}

template <int64_t RegexFilter::* field> int64_t get(RegexFilter& self) { return self.checked().*field; }
template <int64_t RegexFilter::* field> void set(RegexFilter& self, int64_t value) { self.checked().*field = value; }
void set_mode(RegexFilter& self, int64_t mode) { self.checked().mode = mode_argument(1, mode); }
String* get_pattern(RegexFilter& self) { return self.checked().pattern; }

constexpr BuiltinFunction filter_methods[] = {
    abstract_method("abstract accept(): tentative bool"),
    method<construct_as<"FilterIterator">>("__construct(Iterator $iterator)"),
    method<rewind>("rewind(): tentative void"),
    method<next>("next(): tentative void"),
};
constexpr BuiltinFunction recursive_filter_methods[] = {
    method<construct_as<"RecursiveFilterIterator">>("__construct(RecursiveIterator $iterator)"),
    method<inner_has_children>("hasChildren(): tentative bool"),
    method<filtered_children>("getChildren(): tentative ?RecursiveFilterIterator"),
};
constexpr BuiltinFunction parent_methods[] = {
    method<construct_as<"ParentIterator">>("__construct(RecursiveIterator $iterator)"),
    method<inner_has_children>("accept(): tentative bool"),
};
constexpr BuiltinFunction callback_methods[] = {
    method<construct_with_callback>("__construct(Iterator $iterator, callable $callback)"),
    method<callback_accepts>("accept(): tentative bool"),
};
constexpr BuiltinFunction recursive_callback_methods[] = {
    method<construct_with_callback>("__construct(RecursiveIterator $iterator, callable $callback)"),
    method<inner_has_children>("hasChildren(): tentative bool"),
    method<callback_children>("getChildren(): tentative RecursiveCallbackFilterIterator"),
};
constexpr BuiltinFunction regex_methods[] = {
    method<construct_with_pattern>("__construct(Iterator $iterator, string $pattern, int $mode = RegexIterator::MATCH, "
                                   "int $flags = 0, int $pregFlags = 0)"),
    method<pattern_accepts>("accept(): tentative bool"),
    method<get<&RegexFilter::mode>>("getMode(): tentative int"),
    method<set_mode>("setMode(int $mode): tentative void"),
    method<get<&RegexFilter::flags>>("getFlags(): tentative int"),
    method<set<&RegexFilter::flags>>("setFlags(int $flags): tentative void"),
    method<get_pattern>("getRegex(): tentative string"),
    method<get<&RegexFilter::preg_flags>>("getPregFlags(): tentative int"),
    method<set<&RegexFilter::preg_flags>>("setPregFlags(int $pregFlags): tentative void"),
};
constexpr BuiltinFunction recursive_regex_methods[] = {
    method<construct_with_pattern>("__construct(RecursiveIterator $iterator, string $pattern, int $mode = "
                                   "RegexIterator::MATCH, int $flags = 0, int $pregFlags = 0)"),
    method<pattern_accepts_branch>("accept(): tentative bool"),
    method<inner_has_children>("hasChildren(): tentative bool"),
    method<pattern_children>("getChildren(): tentative RecursiveRegexIterator"),
};
constexpr const char* regex_properties[] = {"public ?string $replacement = null"};
constexpr BuiltinConstant regex_constants[] = {
    constant("USE_KEY", use_key),    constant("INVERT_MATCH", invert_match), constant("MATCH", Match),
    constant("GET_MATCH", GetMatch), constant("ALL_MATCHES", AllMatches),    constant("SPLIT", Split),
    constant("REPLACE", Replace),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("abstract class FilterIterator extends IteratorIterator").with(filter_methods),
    BuiltinClass("abstract class RecursiveFilterIterator extends FilterIterator implements RecursiveIterator")
        .with(recursive_filter_methods),
    BuiltinClass("class ParentIterator extends RecursiveFilterIterator").with(parent_methods),
    class_with_state<CallbackFilter>("class CallbackFilterIterator extends FilterIterator",
                                     outer_handlers<CallbackFilter>)
        .with(callback_methods),
    BuiltinClass("class RecursiveCallbackFilterIterator extends CallbackFilterIterator implements RecursiveIterator")
        .with(recursive_callback_methods),
    class_with_state<RegexFilter>("class RegexIterator extends FilterIterator", outer_handlers<RegexFilter>)
        .with(regex_methods)
        .with(regex_properties)
        .with(regex_constants),
    BuiltinClass("class RecursiveRegexIterator extends RegexIterator implements RecursiveIterator")
        .with(recursive_regex_methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
