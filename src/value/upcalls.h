// What this layer needs from the runtime, which defines these functions.
#pragma once

#include <cstddef>

namespace zou {

class Object;
class Resource;

/// Runs the destructor of an object whose count has reached zero, then frees it unless it was revived.
void destroy_object(Object* object) noexcept;
void destroy_resource(Resource* resource) noexcept;

/// The other way round: PHP code that runs in the middle of freeing starts again at depth 0, so that what it drops is
/// destroyed at once. The stack's own limit bounds that recursion.
unsigned exchange_freeing_depth(unsigned depth) noexcept;

/// Ends in PHP's memory error unless `bytes` more fit under `memory_limit`. It runs no user code.
void reserve_memory(size_t bytes);

} // namespace zou
