// Finds cycles by trial deletion over all live objects and references.
//
// Every count that one container holds of another is subtracted. What still has a count is held from outside: by a
// frame, a global or C++. The counts of all that it reaches are put back, and the rest is garbage.
#include "runtime/collector.h"

#include "runtime/errors.h"
#include "runtime/lazy_objects.h"
#include "runtime/object_store.h"
#include "runtime/objects.h"
#include "runtime/settings.h"

#include <algorithm>
#include <ctime>
#include <unordered_map>
#include <vector>

namespace zou {

constinit CollectorStatus collector_status;
constinit void (*run_due_destructors_apart)() = nullptr;

namespace {

constexpr uint16_t unproven = 0x1000; ///< Not yet known to be reachable.
constexpr uint16_t doomed = 0x2000;   ///< Garbage whose destructor is due, unlike a new object with the same id.
static_assert(((unproven | doomed) & ~Counted::collector_flags) == 0);

constexpr size_t least_heap_threshold = size_t{8} << 20;
constexpr uint32_t least_object_threshold = 50'000;

ZOU_INLINE bool is_container(const Value& value) {
    return value.tag >= Tag::Array && !value.is_resource() && !value.as_counted()->is_permanent();
}

const ObjectHandlers* handlers_of(Counted* node) {
    return node->tag() == Tag::Object ? static_cast<Object*>(node)->klass->handlers : nullptr;
}

/// Calls `visit` for each count that `node` holds of a container, weak entries aside.
template <class Visit> ZOU_INLINE void for_each_child(Counted* node, Visit visit) {
    const auto consider = [&visit](Value value) {
        if (is_container(value)) visit(value.as_counted());
    };
    if (node->tag() == Tag::Reference) return consider(static_cast<Reference*>(node)->value);
    if (node->tag() == Tag::Array) {
        const auto* array = static_cast<Array*>(node);
        for (Array::Position i = 0, end = array->end_position(); i < end; ++i) consider(array->value_at(i));
        return;
    }
    auto* object = static_cast<Object*>(node);
    const Class* klass = object->klass;
    for (const Value& slot : std::span(object->slots(), klass->slot_properties.size())) consider(slot);
    if (object->dynamic_properties) consider(object->dynamic_properties);
    if (is_lazy(object)) [[unlikely]]
        visit_lazy_state(object, consider);
    if (klass->handlers && klass->handlers->visit_state) klass->handlers->visit_state(object, consider);
}

template <class Visit> void for_each_weak_entry(Counted* node, Visit visit) {
    const ObjectHandlers* handlers = handlers_of(node);
    if (!handlers || !handlers->visit_weak_entries) return;
    handlers->visit_weak_entries(static_cast<Object*>(node), [&](Object* key, Value value) {
        if (is_container(value)) visit(key, value.as_counted());
    });
}

class Search {
public:
    /// With `spares_destructible`, an object whose destructor is still to run counts as reachable.
    explicit Search(bool spares_destructible) {
        subtract_internal_counts();
        for_each_node([&](Counted* node) {
            if (!node->has_flag(unproven)) return;
            const bool is_spared =
                spares_destructible && node->tag() == Tag::Object && awaits_destruction(static_cast<Object*>(node));
            if (node->refcount > 0 || is_spared) prove_reachable(node);
        });
        follow_weak_entries();
        for_each_node([this](Counted* node) {
            if (node->has_flag(unproven)) garbage.push_back(node);
        });
        for (Counted* node : garbage) {
            node->clear_flag(unproven);
            garbage_object_count += node->tag() == Tag::Object;
            for_each_child(node, [](Counted* child) { retain(child); });
        }
        for (Counted* map : weak_maps_) for_each_weak_entry(map, [](Object*, Counted* value) { retain(value); });
        is_fruitful = garbage.size() > (object_count + others_.size()) / 4;
    }

    std::vector<Counted*> garbage; ///< Objects first, by id.
    size_t object_count = 0, garbage_object_count = 0;
    bool is_fruitful = false; ///< A good part of all nodes is garbage.

private:
    template <class Visit> ZOU_INLINE void for_each_node(Visit visit) {
        for (uint32_t id = 1; id < object_store.end; ++id) {
            if (Object* object = object_store.find(id)) visit(object);
        }
        for (Counted* node : others_) visit(node);
    }

    void subtract_internal_counts() {
        const auto subtract = [this](Counted* child) {
            --child->refcount;
            if (child->tag() != Tag::Array || child->has_flag(unproven)) return;
            child->set_flag(unproven);
            others_.push_back(child);
        };
        for (uint32_t id = 1; id < object_store.end; ++id) {
            Object* object = object_store.find(id);
            if (!object) continue;
            ++object_count;
            object->set_flag(unproven);
            for_each_child(object, subtract);
            if (!object->klass->handlers || !object->klass->handlers->visit_weak_entries) continue;
            weak_maps_.push_back(object);
            for_each_weak_entry(object, [&](Object*, Counted* value) { subtract(value); });
        }
        Reference::for_each_live([this](Reference* reference) {
            reference->set_flag(unproven);
            others_.push_back(reference);
        });
        for (size_t i = 0; i < others_.size(); ++i) for_each_child(others_[i], subtract); // The list grows meanwhile.
    }

    void prove_reachable(Counted* root) {
        root->clear_flag(unproven);
        for (stack_.push_back(root); !stack_.empty();) {
            Counted* node = stack_.back();
            stack_.pop_back();
            if (!waiting_.empty()) {
                for (auto [entry, end] = waiting_.equal_range(node); entry != end; ++entry)
                    ready_.push_back(entry->second);
            }
            for_each_child(node, [this](Counted* child) {
                retain(child);
                if (!child->has_flag(unproven)) return;
                child->clear_flag(unproven);
                stack_.push_back(child);
            });
        }
    }

    /// The value of a weak entry is reachable if both its map and its key are.
    void follow_weak_entries() {
        for (Counted* map : weak_maps_) {
            for_each_weak_entry(map, [&](Object* key, Counted* value) { ready_.push_back({map, key, value}); });
        }
        while (!ready_.empty()) {
            const WeakEntry entry = ready_.back();
            ready_.pop_back();
            if (Counted* awaited = entry.map->has_flag(unproven) ? entry.map : entry.key; awaited->has_flag(unproven)) {
                waiting_.emplace(awaited, entry);
            } else if (entry.value->has_flag(unproven)) {
                prove_reachable(entry.value);
            }
        }
    }

    struct WeakEntry {
        Counted *map, *key, *value;
    };

    std::vector<WeakEntry> ready_;
    std::unordered_multimap<Counted*, WeakEntry> waiting_; ///< By the map or key that is not yet proven.
    std::vector<Counted*> others_;                         ///< References, and the arrays that any node holds.
    std::vector<Counted*> weak_maps_;
    std::vector<Counted*> stack_;
};

/// The garbage whose destructors are due, by id.
struct DueDestructors {
    std::vector<uint32_t> ids;
    size_t next = 0;
    int64_t freed = 0;
};
[[clang::no_destroy]] constinit DueDestructors due;

/// Whether there were any. One may free other garbage; an object that its own leaves unheld is counted in `freed`.
bool run_destructors(const std::vector<Counted*>& garbage, int64_t& freed) {
    due = {};
    for (Counted* node : garbage) {
        if (node->tag() != Tag::Object || !awaits_destruction(static_cast<Object*>(node))) continue;
        node->set_flag(doomed);
        due.ids.push_back(static_cast<Object*>(node)->id);
    }
    if (run_due_destructors_apart) run_due_destructors_apart();
    while (run_next_due_destructor()) {
    }
    freed += due.freed;
    return !due.ids.empty();
}

/// Every cycle passes through an object or a reference, so emptying those frees it all. Returns PHP's count, which
/// is of objects and arrays.
int64_t free_garbage(std::vector<Counted*>& garbage) {
    int64_t count = 0;
    for (Counted* node : garbage) {
        const Array* table = node->tag() == Tag::Object ? static_cast<Object*>(node)->dynamic_properties : nullptr;
        count += (node->tag() != Tag::Reference) - (table && !table->is_shared());
    }
    std::erase_if(garbage, [](const Counted* node) { return node->tag() == Tag::Array; });
    for (Counted* node : garbage) retain(node);
    for (Counted* node : garbage) {
        const bool is_weak_target = node->tag() == Tag::Object && node->has_flag(Object::weakly_referenced);
        if (is_weak_target) forget_weak_target(static_cast<Object*>(node));
    }
    for (Counted* node : garbage) {
        if (node->tag() == Tag::Reference) {
            replace(static_cast<Reference*>(node)->value, {});
            continue;
        }
        auto* object = static_cast<Object*>(node);
        clear_properties(object);
        if (const ObjectHandlers* handlers = handlers_of(node); handlers && handlers->clear_state) {
            handlers->clear_state(object);
        }
    }
    for (Counted* node : garbage) release(node);
    return count;
}

/// The heap and the number of objects may grow by a factor before the next search, so that the searches take time in
/// proportion to the program's allocations. The factor is larger while the program makes few cycles.
void set_thresholds(size_t live_objects, bool was_fruitful) {
    const size_t factor = was_fruitful ? 2 : 4, used = heap::used_bytes();
    // After a good harvest the free lists have room. Otherwise the heap must be let grow, however much of it is free.
    const size_t grown = was_fruitful ? 0 : heap::reserved_bytes() + heap::reserved_bytes() / 16;
    heap::set_collection_threshold(std::max({least_heap_threshold, used * factor, grown}));
    const size_t objects = std::max({size_t{least_object_threshold}, live_objects * factor, used / 256});
    object_store.collection_threshold =
        static_cast<uint32_t>(std::clamp<size_t>(objects, object_store.end, UINT32_MAX));
}

} // namespace

bool has_due_destructors() { return due.next < due.ids.size(); }

bool run_next_due_destructor() {
    if (!has_due_destructors()) return false;
    const Rc<Object> object = object_store.find(due.ids[due.next++]);
    if (!object || !object->has_flag(doomed) || !awaits_destruction(object)) return true;
    run_destructor(object);
    due.freed += !object->is_shared();
    return true;
}

double monotonic_seconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

void start_collector() {
    collector_status = {.started_at = monotonic_seconds()};
    heap::set_collection_threshold(least_heap_threshold);
    object_store.collection_threshold = least_object_threshold;
}

// The profiler knows it by its address.
[[gnu::noinline]] int64_t collect_cycles() noexcept {
    CollectorStatus& status = collector_status;
    if (status.is_running) return 0;
    status.is_running = true;
    const double start = monotonic_seconds();
    Search search(false);

    // Destructors may revive objects or make new garbage, so the search is then made again, at most twice.
    int64_t count = 0;
    const double destructors_start = monotonic_seconds();
    for (int round = 1; run_destructors(search.garbage, count); ++round) search = Search(round == 2);
    status.destructor_time += monotonic_seconds() - destructors_start;

    const double freeing_start = monotonic_seconds();
    count += free_garbage(search.garbage);
    status.free_time += monotonic_seconds() - freeing_start;

    set_thresholds(search.object_count - search.garbage_object_count, search.is_fruitful);
    status.collector_time += monotonic_seconds() - start;
    status.runs += 1;
    status.collected += count;
    status.is_running = false;
    return count;
}

void collect_cycles_when_due() noexcept {
    if (setting_flag("zend.enable_gc") && !collector_status.is_running) {
        collect_cycles();
    } else {
        set_thresholds(object_store.end, false);
    }
}

} // namespace zou
