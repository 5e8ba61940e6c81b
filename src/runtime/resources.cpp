#include "runtime/resources.h"

#include "runtime/pending_frames.h"
#include "runtime/request.h"
#include "value/upcalls.h"

namespace zou {

namespace {

/// The live resources form a ring, in the order of their ids.
struct Link {
    Link* previous = this;
    Link* next = this;

    void insert_before(Link* place) {
        previous = std::exchange(place->previous, this);
        next = std::exchange(previous->next, this);
    }
    void remove() {
        previous->next = next;
        next->previous = previous;
        previous = next = this;
    }
};

Link* link_of(Resource* resource) { return reinterpret_cast<Link*>(resource + 1); }
Resource* resource_of(Link* link) { return reinterpret_cast<Resource*>(link) - 1; }

constexpr int64_t last_reserved_id = 3;

constinit Link live;
int64_t last_id = last_reserved_id;

} // namespace

Rc<Resource> make_resource(std::unique_ptr<ResourceData> data, int64_t reserved_id) {
    constexpr size_t size = sizeof(Resource) + sizeof(Link);
    auto* resource = static_cast<Resource*>(heap::allocate(size));
    resource->start_life(Tag::Resource, heap::size_class_for(size));
    resource->id = reserved_id ? reserved_id : ++last_id;
    resource->data = data.release();
    Link* place = reserved_id ? live.next : &live;
    while (place != &live && resource_of(place)->id < reserved_id) place = place->next;
    (new (link_of(resource)) Link)->insert_before(place);
    return Rc<Resource>::adopt(resource);
}

void close_resource(Resource* resource) { delete std::exchange(resource->data, nullptr); }

void destroy_resource(Resource* resource) noexcept {
    publish_frames();
    link_of(resource)->remove();
    resource->refcount = 1; // Closing may run PHP code that sees the resource.
    close_resource(resource);
    if (--resource->refcount == 0) heap::free_in_class(resource, resource->size_class);
}

void for_each_resource(FunctionRef<void(Resource*)> visit) {
    for (Link* link = live.next; link != &live; link = link->next) visit(resource_of(link));
}

void close_all_resources() {
    while (live.previous != &live) {
        const Rc<Resource> newest = resource_of(live.previous);
        link_of(newest)->remove();
        close_resource(newest);
    }
    last_id = last_reserved_id;
}

} // namespace zou
