// References, and the freeing of every kind of value.
#include "value/array_storage.h"
#include "value/object.h"
#include "value/upcalls.h"

#include <vector>

namespace zou {

static_assert(sizeof(Reference) == heap::reference_size);

namespace {

// Freeing recurses up to a fixed depth. What lies deeper waits in a list, which the level at `draining_depth` empties.
constexpr uint32_t draining_depth = 512;
constexpr uint32_t deepest = 1024;
uint32_t depth = 0;
[[clang::no_destroy]] constinit std::vector<Counted*> postponed;

void destroy_reference(Reference* reference) {
    const Value value = reference->value;
    reference->value.tag = Tag::Undef; // Marks the block as free.
    heap::free_in_class(reference, heap::reference_class);
    release(value);
}

ZOU_INLINE void destroy_container(Counted* dead) {
    switch (dead->tag()) {
    case Tag::Array: return ArrayStorage::destroy(static_cast<Array*>(dead));
    case Tag::Object: return destroy_object(static_cast<Object*>(dead));
    case Tag::Reference: return destroy_reference(static_cast<Reference*>(dead));
    default: return destroy_resource(static_cast<Resource*>(dead));
    }
}

ZOU_COLD void destroy_when_deep(Counted* dead) {
    if (depth >= deepest) {
        dead->refcount = 1; // The collector must take it for alive until its turn comes.
        return postponed.push_back(dead);
    }
    ++depth;
    destroy_container(dead);
    while (depth == draining_depth + 1 && !postponed.empty()) {
        Counted* next = postponed.back();
        postponed.pop_back();
        release(next);
    }
    --depth;
}

/// Apart from `destroy`, which then saves no registers for a string.
[[gnu::noinline]] void destroy_one_deeper(Counted* dead) noexcept {
    if (depth >= draining_depth) [[unlikely]]
        return destroy_when_deep(dead);
    ++depth;
    destroy_container(dead);
    --depth;
}

} // namespace

unsigned exchange_freeing_depth(unsigned new_depth) noexcept { return std::exchange(depth, new_depth); }

[[gnu::noinline]] void destroy(Counted* dead) noexcept {
    if (dead->is_permanent()) [[unlikely]] {
        dead->refcount = Counted::permanent_count;
        return;
    }
    dead->tag() == Tag::String ? heap::free_in_class(dead, dead->size_class) : destroy_one_deeper(dead);
}

Rc<Reference> Reference::make(Owned value) {
    auto* reference = static_cast<Reference*>(heap::allocate(heap::reference_class, sizeof(Reference)));
    reference->start_life(Tag::Reference, heap::reference_class);
    reference->value = value.is_undef() ? Value::null() : value.leak();
    reference->type_sources = nullptr;
    return Rc<Reference>::adopt(reference);
}

Reference* Reference::wrap(Value& cell) {
    if (!cell.is_reference()) cell = make(Owned::adopt(cell)).leak();
    return cell.as_reference();
}

void Reference::for_each_live(FunctionRef<void(Reference*)> visit) {
    heap::for_each_reference_block([&](void* block) {
        auto* reference = static_cast<Reference*>(block);
        if (!reference->value.is_undef()) visit(reference);
    });
}

} // namespace zou
