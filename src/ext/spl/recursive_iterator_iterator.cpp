// RecursiveIteratorIterator: a depth-first walk over a tree of iterators.
#include "ext/spl/spl.h"

#include <vector>

namespace zou::spl {

namespace {

enum Mode : int64_t { LeavesOnly, SelfFirst, ChildFirst };
constexpr int64_t catch_get_child = 16;

struct Level {
    /// What is to be done next with the level's current element.
    enum class Next : uint8_t { Examine, Descend, Show, Advance };

    Rc<Object> object;
    std::unique_ptr<ObjectIterator> iterator;
    Next next = Next::Examine;
};

struct Walk {
    std::vector<Level> levels;
    int64_t mode = LeavesOnly, flags = 0, max_depth = -1;
    bool is_iterating = false;

    Walk() = default;
    Walk(Walk&&) = default;
    Walk& operator=(Walk&&) = default;

    Level& top() {
        if (levels.empty()) throw_unconstructed();
        return levels.back();
    }
    int64_t depth() const { return static_cast<int64_t>(levels.size()) - 1; }
    Owned hook(std::string_view lower_name) { return invoke(Object::of_native(*this), lower_name); }
    void visit(ValueVisitor visit) const {
        for (const Level& level : levels) {
            visit(level.object);
            level.iterator->visit_values(visit);
        }
    }
};

bool is_recursive(Value value) { return instance_of(value, builtin_class<"RecursiveIterator">()); }

void construct(Walk& self, Object* traversable, int64_t mode, int64_t flags) {
    const bool is_aggregate = traversable->klass->is_a(builtin_class<"IteratorAggregate">());
    const Owned root = is_aggregate ? invoke(traversable, "getiterator") : Owned(traversable);
    if (!is_recursive(root))
        throw_as("InvalidArgumentException",
                 "An instance of RecursiveIterator or IteratorAggregate creating it is required");
    self = {};
    self.levels.push_back({root.as_object(), make_iterator(root.as_object(), false)});
    self.mode = mode;
    self.flags = flags;
}

/// Runs a step whose exception CATCH_GET_CHILD swallows. False if it did.
bool attempt(const Walk& self, FunctionRef<void()> step) {
    try {
        step();
        return true;
    } catch (Unwind) {
        if (!(self.flags & catch_get_child) || is_exit_signal(request.exception)) throw;
        release(std::exchange(request.exception, nullptr));
        return false;
    }
}

void descend(Walk& self) {
    Owned children;
    if (!attempt(self, [&] { children = self.hook("callgetchildren"); })) {
        self.top().next = Level::Next::Advance;
        return;
    }
    if (!is_recursive(children))
        throw_as("UnexpectedValueException",
                 "Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator");
    self.top().next = self.mode == ChildFirst ? Level::Next::Show : Level::Next::Advance;
    self.levels.push_back({children.as_object(), make_iterator(children.as_object(), false)});
    self.top().iterator->rewind();
    attempt(self, [&] { self.hook("beginchildren"); });
}

/// Decides what to do with the current element. True if it is to be shown as a leaf.
bool examine(Walk& self) {
    bool has_children = false;
    self.top().next = Level::Next::Advance;
    attempt(self, [&] { has_children = to_bool(self.hook("callhaschildren")); });
    if (!has_children) return true;
    if (self.max_depth != -1 && self.depth() >= self.max_depth) return self.mode != LeavesOnly;
    self.top().next = self.mode == SelfFirst ? Level::Next::Show : Level::Next::Descend;
    return false;
}

void next(Walk& self) {
    for (;;) {
        switch (self.top().next) {
        case Level::Next::Descend: descend(self); continue;
        case Level::Next::Show:
            self.top().next = self.mode == SelfFirst ? Level::Next::Descend : Level::Next::Advance;
            self.hook("nextelement");
            return;
        case Level::Next::Advance: attempt(self, [&] { self.top().iterator->next(); }); break;
        case Level::Next::Examine: break;
        }
        if (self.top().iterator->valid()) {
            if (!examine(self)) continue;
            attempt(self, [&] { self.hook("nextelement"); });
            return;
        }
        if (self.depth() == 0) return;
        self.levels.pop_back();
        attempt(self, [&] { self.hook("endchildren"); });
    }
}

void rewind_walk(Walk& self) {
    while (self.top(), self.depth() > 0) {
        self.levels.pop_back();
        self.hook("endchildren");
    }
    self.top().next = Level::Next::Examine;
    self.top().iterator->rewind();
    if (!std::exchange(self.is_iterating, true)) self.hook("beginiteration");
    next(self);
}

bool valid(Walk& self) {
    for (size_t level = self.levels.size(); level > 0; --level)
        if (self.levels[level - 1].iterator->valid()) return true;
    if (std::exchange(self.is_iterating, false)) self.hook("enditeration");
    return false;
}

Owned key(Walk& self) { return self.top().iterator->key(); }
Owned current(Walk& self) { return self.top().iterator->current(); }
int64_t depth(Walk& self) { return std::max<int64_t>(self.depth(), 0); }
Object* inner(Walk& self) { return self.top().object; }
Owned has_children(Walk& self) { return self.levels.empty() ? Owned(false) : invoke(inner(self), "haschildren"); }
Owned get_children(Walk& self) { return invoke(inner(self), "getchildren"); }
void do_nothing(Walk&) {}
std::optional<int64_t> max_depth(Walk& self) {
    return self.max_depth == -1 ? std::nullopt : std::optional(self.max_depth);
}

Object* sub_iterator(Walk& self, std::optional<int64_t> level) {
    if (!level) return inner(self);
    return *level >= 0 && *level <= self.depth() ? self.levels[static_cast<size_t>(*level)].object.get() : nullptr;
}

void set_max_depth(Walk& self, int64_t limit) {
    if (limit < -1) throw_argument_error(1, "must be greater than or equal to -1");
    self.max_depth = std::min<int64_t>(limit, INT32_MAX);
}

constexpr BuiltinFunction methods[] = {
    method<construct>(
        "__construct(Traversable $iterator, int $mode = RecursiveIteratorIterator::LEAVES_ONLY, int $flags = 0)"),
    method<rewind_walk>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<key>("key(): tentative mixed"),
    method<current>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
    method<depth>("getDepth(): tentative int"),
    method<sub_iterator>("getSubIterator(?int $level = null): tentative ?RecursiveIterator"),
    method<inner>("getInnerIterator(): tentative RecursiveIterator"),
    method<do_nothing>("beginIteration(): tentative void"),
    method<do_nothing>("endIteration(): tentative void"),
    method<has_children>("callHasChildren(): tentative bool"),
    method<get_children>("callGetChildren(): tentative ?RecursiveIterator"),
    method<do_nothing>("beginChildren(): tentative void"),
    method<do_nothing>("endChildren(): tentative void"),
    method<do_nothing>("nextElement(): tentative void"),
    method<set_max_depth>("setMaxDepth(int $maxDepth = -1): tentative void"),
    method<max_depth>("getMaxDepth(): tentative int|false"),
};

constexpr BuiltinConstant constants[] = {
    constant("LEAVES_ONLY", LeavesOnly),
    constant("SELF_FIRST", SelfFirst),
    constant("CHILD_FIRST", ChildFirst),
    constant("CATCH_GET_CHILD", catch_get_child),
};

constexpr ObjectHandlers handlers = handlers_for<Walk>();

constexpr BuiltinClass classes[] = {
    BuiltinClass("class RecursiveIteratorIterator implements OuterIterator")
        .with(methods)
        .with(constants)
        .with_state<Walk>(handlers),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
