// RecursiveIteratorIterator, a depth-first walk with hooks for subclasses, and RecursiveTreeIterator, which draws it.
#include "ext/spl/outer_iterator.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <vector>

namespace zou::spl {

namespace {

enum Mode : int64_t { LeavesOnly, SelfFirst, ChildFirst };
constexpr int64_t bypass_current = 4, bypass_key = 8, catch_get_child = 16;

struct Level {
    /// What is next for the level's current element.
    enum Task : uint8_t { Examine, Show, Descend, Leave };

    Rc<Object> object;
    std::shared_ptr<ObjectIterator> steps; ///< Shared, as a hook may drop the level while it is stepping.
    Task task = Examine;
};

struct Walk {
    std::vector<Level> levels;
    int64_t mode = LeavesOnly, flags = 0, max_depth = -1;
    bool is_iterating = false;

    Walk& checked() {
        if (levels.empty()) throw_not_constructed();
        return *this;
    }
    Level& top() { return checked().levels.back(); }
    std::shared_ptr<ObjectIterator> steps() { return top().steps; }
    int64_t depth() const { return std::max<int64_t>(std::ssize(levels) - 1, 0); }
    Object* object() { return Object::of_native(*this); }

    void visit(ValueVisitor visitor) const {
        for (const Level& level : levels) {
            visitor(level.object);
            level.steps->visit_values(visitor);
        }
    }

    void push(Object* iterator) { levels.push_back({iterator, make_iterator(iterator, false)}); }
    void notify(String* hook) {
        if (Function* method = find_override(object(), hook)) call_method(object(), method);
    }
    bool tolerating(FunctionRef<void()> action) const { return attempt(flags & catch_get_child, action); }

    /// Moves to the next element to show, if there is one.
    void advance() {
        while (true) {
            switch (std::exchange(top().task, Level::Leave)) {
            case Level::Leave: tolerating([&] { steps()->next(); }); [[fallthrough]];
            case Level::Examine:
                if (steps()->valid()) {
                    if (examine()) return;
                    break;
                }
                if (levels.size() == 1) return;
                tolerating([&] { notify("endchildren"_s); });
                if (levels.size() > 1) levels.pop_back();
                break;
            case Level::Show:
                if (mode == SelfFirst) top().task = Level::Descend;
                return notify("nextelement"_s);
            case Level::Descend: descend();
            }
        }
    }

    /// Tells whether the element is to be shown at once.
    bool examine() {
        bool has_children = false;
        tolerating([&] { has_children = to_bool(call_named(object(), "callhaschildren"_s)); });
        if (has_children && (max_depth == -1 || max_depth > depth())) {
            top().task = mode == SelfFirst ? Level::Show : Level::Descend;
            return false;
        }
        if (has_children && mode == LeavesOnly) return false;
        tolerating([&] { notify("nextelement"_s); });
        return true;
    }

    void descend() {
        Owned children;
        const Rc<Object> parent = top().object;
        Function* hook = find_override(object(), "callgetchildren"_s);
        if (!tolerating([&] { children = hook ? call_method(object(), hook) : call_named(parent, "getchildren"_s); }))
            return;
        if (!instance_of(children, builtin_class<"RecursiveIterator">()))
            throw_as("UnexpectedValueException",
                     "Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator");
        if (mode == ChildFirst) top().task = Level::Show;
        push(children.as_object());
        steps()->rewind();
        tolerating([&] { notify("beginchildren"_s); });
    }
};

Owned iterator_of(Object* traversable) {
    return iterator_from(traversable, traversable->klass->protocols.get_iterator);
}

void construct(Walk& self, Object* traversable, int64_t mode, int64_t flags) {
    const Owned iterator = iterator_of(traversable);
    if (!instance_of(iterator, builtin_class<"RecursiveIterator">()))
        throw_as("InvalidArgumentException",
                 "An instance of RecursiveIterator or IteratorAggregate creating it is required");
    self = {.mode = mode, .flags = flags};
    self.push(iterator.as_object());
}

void rewind(Walk& self) {
    while (self.checked().levels.size() > 1) {
        self.levels.pop_back();
        self.notify("endchildren"_s);
    }
    self.top().task = Level::Examine;
    self.steps()->rewind();
    if (!std::exchange(self.is_iterating, true)) self.notify("beginiteration"_s);
    self.advance();
}

bool valid(Walk& self) {
    for (size_t count = self.levels.size(); count > 0; count = std::min(count - 1, self.levels.size()))
        if (std::shared_ptr(self.levels[count - 1].steps)->valid()) return true;
    if (std::exchange(self.is_iterating, false)) self.notify("enditeration"_s);
    return false;
}

Owned key(Walk& self) { return self.steps()->key(); }
Owned current(Walk& self) { return self.steps()->current(); }
void next(Walk& self) { self.advance(); }
int64_t get_depth(Walk& self) { return self.depth(); }
Object* get_inner(Walk& self) { return self.top().object; }

Object* get_sub_iterator(Walk& self, std::optional<int64_t> level) {
    if (level && (*level < 0 || *level > self.depth())) return nullptr;
    return self.checked().levels[static_cast<size_t>(level.value_or(self.depth()))].object;
}

void empty_hook(Walk&) {}
Owned call_has_children(Walk& self) {
    return self.levels.empty() ? false : call_named(Rc<Object>(self.top().object), "haschildren"_s);
}
Owned call_get_children(Walk& self) { return call_named(Rc<Object>(self.top().object), "getchildren"_s); }

void set_max_depth(Walk& self, int64_t depth) {
    if (depth < -1) throw_argument_error(1, "must be greater than or equal to -1");
    self.max_depth = std::min<int64_t>(depth, INT32_MAX);
}

std::optional<int64_t> get_max_depth(Walk& self) {
    return self.max_depth == -1 ? std::nullopt : std::optional(self.max_depth);
}

enum PrefixPart : int64_t { Left, MidHasNext, MidLast, EndHasNext, EndLast, Right };

struct Drawing {
    std::string prefix[Right + 1] = {"", "| ", "  ", "|-", "\\-", ""};
    std::string postfix;
    Walk walk;

    void visit(ValueVisitor visitor) const { walk.visit(visitor); }
};

void construct_tree(Walk& self, Value iterator, int64_t flags, int64_t caching_flags, int64_t mode) {
    if (!iterator.is_object()) throw_argument_type_error(1, "object", iterator);
    Object* traversable = iterator.as_object();
    construct(self,
              construct_object(builtin_class<"RecursiveCachingIterator">(), iterator_of(traversable), caching_flags),
              mode, flags);
}

Rc<String> get_prefix(Drawing& self) {
    std::string text = self.prefix[Left];
    const std::vector<Level> levels = self.walk.checked().levels;
    for (const Level& level : levels) {
        Function* method = level.object->klass->find_method("hasNext");
        const bool has_next = method && call_method(level.object, method).is_true();
        text += self.prefix[&level == &levels.back() ? (has_next ? EndHasNext : EndLast)
                                                     : (has_next ? MidHasNext : MidLast)];
    }
    return String::concat(text, self.prefix[Right]);
}

Rc<String> get_entry(Walk& self) {
    const Owned value = current(self);
    return value.is_array() ? Rc<String>("Array"_s) : to_string(value);
}

Rc<String> get_postfix(Drawing& self) { return self.walk.checked(), String::make(self.postfix); }
void set_postfix(Drawing& self, std::string_view postfix) { self.postfix = postfix; }

void set_prefix_part(Drawing& self, int64_t part, std::string_view text) {
    if (part < Left || part > Right) throw_argument_error(1, "must be a RecursiveTreeIterator::PREFIX_* constant");
    self.prefix[part] = text;
}

Owned decorated(Drawing& self, const Rc<String>& text) {
    return String::concat(get_prefix(self)->view(), std::string(text->view()) + self.postfix);
}
Owned tree_key(Drawing& self) {
    return self.walk.flags & bypass_key ? key(self.walk) : decorated(self, to_string(key(self.walk)));
}
Owned tree_current(Drawing& self) {
    return self.walk.flags & bypass_current ? current(self.walk) : decorated(self, get_entry(self.walk));
}

Owned forward_to_level(Walk& self, String* name, Array* arguments) {
    if (self.levels.empty())
        throw_error("The {} instance wasn't initialized properly", self.object()->klass->display_name());
    return call_on_inner(self.object(), self.top().object, name, arguments);
}

constexpr BuiltinFunction missing_method = method<forward_to_level>("__call(string $name, array $arguments)");
std::unique_ptr<ObjectIterator> check_before_iterating(Object* object, bool) {
    if (object->native<Walk>().levels.empty()) throw_error("Object is not initialized");
    return nullptr;
}

template <class State>
constexpr ObjectHandlers handlers =
    handlers_for<State>({.iterate = check_before_iterating, .missing_method = &missing_method});

constexpr BuiltinFunction walk_methods[] = {
    method<construct>(
        "__construct(Traversable $iterator, int $mode = RecursiveIteratorIterator::LEAVES_ONLY, int $flags = 0)"),
    method<rewind>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<key>("key(): tentative mixed"),
    method<current>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
    method<get_depth>("getDepth(): tentative int"),
    method<get_sub_iterator>("getSubIterator(?int $level = null): tentative ?RecursiveIterator"),
    method<get_inner>("getInnerIterator(): tentative RecursiveIterator"),
    method<empty_hook>("beginIteration(): tentative void"),
    method<empty_hook>("endIteration(): tentative void"),
    method<call_has_children>("callHasChildren(): tentative bool"),
    method<call_get_children>("callGetChildren(): tentative ?RecursiveIterator"),
    method<empty_hook>("beginChildren(): tentative void"),
    method<empty_hook>("endChildren(): tentative void"),
    method<empty_hook>("nextElement(): tentative void"),
    method<set_max_depth>("setMaxDepth(int $maxDepth = -1): tentative void"),
    method<get_max_depth>("getMaxDepth(): tentative int|false"),
};
constexpr BuiltinConstant walk_constants[] = {constant("LEAVES_ONLY", LeavesOnly), constant("SELF_FIRST", SelfFirst),
                                              constant("CHILD_FIRST", ChildFirst),
                                              constant("CATCH_GET_CHILD", catch_get_child)};
constexpr BuiltinFunction tree_methods[] = {
    method<construct_tree>("__construct(#[Unchecked] RecursiveIterator|IteratorAggregate $iterator, int $flags = "
                           "RecursiveTreeIterator::BYPASS_KEY, "
                           "int $cachingIteratorFlags = CachingIterator::CATCH_GET_CHILD, int $mode = "
                           "RecursiveIteratorIterator::SELF_FIRST)"),
    method<tree_key>("key(): tentative mixed"),
    method<tree_current>("current(): tentative mixed"),
    method<get_prefix>("getPrefix(): tentative string"),
    method<set_postfix>("setPostfix(string $postfix): tentative void"),
    method<set_prefix_part>("setPrefixPart(int $part, string $value): tentative void"),
    method<get_entry>("getEntry(): tentative string"),
    method<get_postfix>("getPostfix(): tentative string"),
};
constexpr BuiltinConstant tree_constants[] = {
    constant("BYPASS_CURRENT", bypass_current),
    constant("BYPASS_KEY", bypass_key),
    constant("PREFIX_LEFT", Left),
    constant("PREFIX_MID_HAS_NEXT", MidHasNext),
    constant("PREFIX_MID_LAST", MidLast),
    constant("PREFIX_END_HAS_NEXT", EndHasNext),
    constant("PREFIX_END_LAST", EndLast),
    constant("PREFIX_RIGHT", Right),
};
constexpr BuiltinClass classes[] = {
    class_with_state<Walk>("class RecursiveIteratorIterator implements OuterIterator", handlers<Walk>)
        .with(walk_methods)
        .with(walk_constants),
    class_with_state<Drawing>("class RecursiveTreeIterator extends RecursiveIteratorIterator", handlers<Drawing>)
        .with(tree_methods)
        .with(tree_constants),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
