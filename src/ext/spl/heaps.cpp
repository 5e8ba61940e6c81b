// SplHeap, SplMinHeap, SplMaxHeap and SplPriorityQueue: binary heaps, with the greatest element on top.
#include "base/scope_exit.h"
#include "ext/spl/containers.h"
#include "runtime/conversions.h"
#include "runtime/operators.h"

#include <vector>

namespace zou::spl {

namespace {

constexpr int64_t extract_data = 1, extract_priority = 2, extract_both = 3;

struct Entry {
    Owned priority; ///< In a plain heap, the element.
    Owned data;
};

int64_t compare_ascending(Object*, Value left, Value right) { return compare(left, right); }
int64_t compare_descending(Object*, Value left, Value right) { return compare(right, left); }

struct Heap {
    std::vector<Entry, HeapAllocator<Entry>> entries;
    int64_t flags = extract_data;
    Function* own_comparison = find_override(object(), "compare"_s);
    bool is_descending = object()->klass->is_a(builtin_class<"SplMinHeap">());
    bool is_corrupted = false, is_changing = false;

    Object* object() { return Object::of_native(*this); }
    bool is_queue() { return object()->klass->is_a(builtin_class<"SplPriorityQueue">()); }

    void visit(ValueVisitor visitor) const {
        for (const Entry& entry : entries) {
            visitor(entry.priority);
            visitor(entry.data);
        }
    }
    void copy_from(Heap& original) {
        entries = original.entries;
        flags = original.flags;
        is_corrupted = original.is_corrupted;
    }

    void check_usable(bool for_change) const {
        if (is_corrupted) throw_as("RuntimeException", "Heap is corrupted, heap properties are no longer ensured.");
        if (for_change && is_changing)
            throw_as("RuntimeException", "Heap cannot be changed when it is already being modified.");
    }

    ZOU_INLINE int64_t order(const Entry& left, const Entry& right) {
        if (own_comparison) return to_int(call_method(object(), own_comparison, left.priority, right.priority));
        const Value a = (is_descending ? right : left).priority, b = (is_descending ? left : right).priority;
        return a.is_int() && b.is_int() ? (a.as_int() > b.as_int()) - (a.as_int() < b.as_int()) : compare(a, b);
    }

    /// Entries are only ever swapped, so a comparison that throws loses none.
    void reorder(auto sift) {
        is_changing = true;
        const ScopeExit done([&] { is_changing = false; });
        try {
            sift();
        } catch (const Unwind&) {
            is_corrupted = true;
            throw;
        }
    }

    void swap(size_t a, size_t b) {
        std::swap<Value>(entries[a].priority, entries[b].priority);
        std::swap<Value>(entries[a].data, entries[b].data);
    }

    void insert(Entry entry) {
        check_usable(true);
        entries.push_back(std::move(entry));
        reorder([&] {
            for (size_t at = entries.size() - 1; at > 0 && order(entries[(at - 1) / 2], entries[at]) < 0;
                 at = (at - 1) / 2)
                swap(at, (at - 1) / 2);
        });
    }

    // While the last entry sinks from the top, its old place still counts as a sibling. That decides ties as PHP does.
    Entry remove_top() {
        swap(0, entries.size() - 1);
        Entry top = std::move(entries.back());
        entries.pop_back();
        reorder([&] {
            for (size_t at = 0, child = 1; at < entries.size() / 2; at = child, child = 2 * at + 1) {
                const bool has_sibling = child + 1 < entries.size();
                if (order(entries[has_sibling ? child + 1 : at], entries[child]) > 0) {
                    if (!has_sibling) break;
                    ++child;
                }
                if (order(entries[at], entries[child]) >= 0) break;
                swap(at, child);
            }
        });
        return top;
    }

    Owned shown(const Entry& entry, int64_t parts) {
        if (!is_queue() || parts == extract_priority) return entry.priority;
        if (parts == extract_data) return entry.data;
        ArrayRc both;
        both.set("data"_s, entry.data);
        both.set("priority"_s, entry.priority);
        return both;
    }

    ArrayRc shown_entries() {
        ArrayRc list;
        for (const Entry& entry : entries) list.append(shown(entry, extract_both));
        return list;
    }
};

bool insert(Heap& self, Value value) { return self.insert({value}), true; }
bool insert_with_priority(Heap& self, Value value, Value priority) { return self.insert({priority, value}), true; }

Owned extract(Heap& self) {
    self.check_usable(true);
    if (self.entries.empty()) throw_as("RuntimeException", "Can't extract from an empty heap");
    return self.shown(self.remove_top(), self.flags);
}

Owned current(Heap& self) { return self.entries.empty() ? Owned() : self.shown(self.entries[0], self.flags); }

Owned top(Heap& self) {
    self.check_usable(false);
    if (self.entries.empty()) throw_as("RuntimeException", "Can't peek at an empty heap");
    return current(self);
}

int64_t count(Heap& self) { return std::ssize(self.entries); }
bool is_empty(Heap& self) { return self.entries.empty(); }
void rewind(Heap&) {}
int64_t key(Heap& self) { return count(self) - 1; }
bool valid(Heap& self) { return !self.entries.empty(); }
bool recover(Heap& self) { return self.is_corrupted = false, true; }
bool is_corrupted(Heap& self) { return self.is_corrupted; }
int64_t get_flags(Heap& self) { return self.flags; }

void next(Heap& self) {
    self.check_usable(true);
    if (!self.entries.empty()) self.remove_top();
}

int64_t set_flags(Heap& self, int64_t flags) {
    if (!(flags & extract_both)) throw_as("RuntimeException", "Must specify at least one extract flag");
    return self.flags = flags & extract_both;
}

int64_t shown_flags(Heap& self) { return self.is_queue() ? self.flags : 0; }

ArrayRc debug_view(Heap& self) {
    return debug_info(
        self.object(), self.is_queue() ? "SplPriorityQueue" : "SplHeap",
        {{"flags", shown_flags(self)}, {"isCorrupted", self.is_corrupted}, {"heap", self.shown_entries().get()}});
}

ArrayRc to_data(Heap& self) {
    self.check_usable(false);
    if (self.is_changing) throw_as("RuntimeException", "Cannot serialize heap while it is being modified.");
    ArrayRc state;
    state.set("flags"_s, shown_flags(self));
    state.set("heap_elements"_s, self.shown_entries());
    return list_of({saved_members(self.object()).get(), state.get()});
}

void from_data(Heap& self, Array* data) {
    const auto require = [&](bool condition) {
        if (!condition)
            throw_as("Exception", "Invalid serialization data for {} object", self.object()->klass->display_name());
    };
    self.check_usable(true);
    require(data->size() == 2 && starts_with_fields(data, {Tag::Array, Tag::Array}));
    restore_members(self.object(), data->get(0).as_array());
    const Value flags = data->get(1).as_array()->get("flags"_s),
                elements = data->get(1).as_array()->get("heap_elements"_s);
    require(flags.is_int() && elements.is_array() &&
            (self.is_queue() ? (flags.as_int() & extract_both) != 0 : flags.as_int() == 0));
    if (self.is_queue()) set_flags(self, flags.as_int());
    for (const auto [index, cell] : *elements.as_array()) {
        const Value element = cell.deref();
        if (!self.is_queue()) {
            self.insert({element});
            continue;
        }
        require(element.is_array() && element.as_array()->size() == 2);
        const Entry entry{element.as_array()->get("priority"_s), element.as_array()->get("data"_s)};
        require(!entry.priority.is_undef() && !entry.data.is_undef());
        self.insert(entry);
    }
}

#define ITERATION_METHODS                                                                                              \
    method<count>("count(): tentative int"), method<is_empty>("isEmpty(): tentative bool"),                            \
        method<rewind>("rewind(): tentative void"), method<current>("current(): tentative mixed"),                     \
        method<key>("key(): tentative int"), method<next>("next(): tentative void"),                                   \
        method<valid>("valid(): tentative bool"), method<recover>("recoverFromCorruption(): tentative true")

constexpr BuiltinFunction heap_methods[] = {
    method<extract>("extract(): tentative mixed"),
    method<insert>("insert(mixed $value): tentative true"),
    method<top>("top(): tentative mixed"),
    ITERATION_METHODS,
    abstract_method("abstract protected compare(mixed $value1, mixed $value2): tentative int"),
    method<is_corrupted>("isCorrupted(): tentative bool"),
    method<debug_view>("__debugInfo(): tentative array"),
    method<to_data>("__serialize(): tentative array"),
    method<from_data>("__unserialize(array $data): tentative void"),
};
constexpr BuiltinFunction min_methods[] = {
    method<compare_descending>("protected compare(mixed $value1, mixed $value2): tentative int")};
constexpr BuiltinFunction max_methods[] = {
    method<compare_ascending>("protected compare(mixed $value1, mixed $value2): tentative int")};
constexpr BuiltinFunction queue_methods[] = {
    method<compare_ascending>("compare(mixed $priority1, mixed $priority2): tentative int"),
    method<insert_with_priority>("insert(mixed $value, mixed $priority): tentative true"),
    method<set_flags>("setExtractFlags(int $flags): tentative int"),
    method<top>("top(): tentative mixed"),
    method<extract>("extract(): tentative mixed"),
    ITERATION_METHODS,
    method<is_corrupted>("isCorrupted(): tentative bool"),
    method<get_flags>("getExtractFlags(): tentative int"),
    method<debug_view>("__debugInfo(): tentative array"),
    method<to_data>("__serialize(): tentative array"),
    method<from_data>("__unserialize(array $data): tentative void"),
};
constexpr BuiltinConstant queue_constants[] = {constant("EXTR_BOTH", extract_both),
                                               constant("EXTR_PRIORITY", extract_priority),
                                               constant("EXTR_DATA", extract_data)};
constexpr BuiltinClass classes[] = {
    class_with_state<Heap>("abstract class SplHeap implements Countable, Iterator").with(heap_methods),
    BuiltinClass("class SplMinHeap extends SplHeap").with(min_methods),
    BuiltinClass("class SplMaxHeap extends SplHeap").with(max_methods),
    class_with_state<Heap>("class SplPriorityQueue implements Countable, Iterator")
        .with(queue_methods)
        .with(queue_constants),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
