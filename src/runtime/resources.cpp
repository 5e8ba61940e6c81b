#include "runtime/resources.h"

#include "runtime/request.h"
#include "value/upcalls.h"

#include <map>

namespace zou {

namespace {

[[clang::no_destroy]] constinit std::unique_ptr<std::map<int64_t, Resource*>> live;
int64_t last_id = 0;

constexpr int64_t last_reserved_id = 3;

} // namespace

Rc<Resource> make_resource(std::unique_ptr<ResourceData> data, int64_t reserved_id) {
    if (!live) {
        live = std::make_unique<std::map<int64_t, Resource*>>();
        last_id = last_reserved_id;
    }
    constexpr heap::SizeClass size_class = heap::size_class_for(sizeof(Resource));
    auto* resource = static_cast<Resource*>(heap::allocate(size_class, sizeof(Resource)));
    resource->start_life(Tag::Resource, size_class);
    resource->id = reserved_id ? reserved_id : ++last_id;
    resource->data = data.release();
    live->emplace(resource->id, resource);
    return Rc<Resource>::adopt(resource);
}

void close_resource(Resource* resource) { delete std::exchange(resource->data, nullptr); }

void destroy_resource(Resource* resource) noexcept {
    if (live) live->erase(resource->id);
    resource->refcount = 1; // Closing may run PHP code that sees the resource.
    close_resource(resource);
    if (--resource->refcount == 0) heap::free_in_class(resource, resource->size_class);
}

void for_each_resource(FunctionRef<void(Resource*)> visit) {
    if (!live) return;
    for (const auto& [id, resource] : *live) visit(resource);
}

void close_all_resources() {
    while (live && !live->empty()) {
        const Rc<Resource> newest = live->rbegin()->second;
        live->erase(newest->id);
        close_resource(newest);
    }
    live.reset();
}

} // namespace zou
