// Resources: their ids, and closing them.
#pragma once

#include "value/object.h"

#include <memory>

namespace zou {

/// Ids 1 to 3 are kept for the standard streams, which are made on first use and ask for theirs.
Rc<Resource> make_resource(std::unique_ptr<ResourceData> data, int64_t reserved_id = 0);
/// Deletes the data, if it is still there. The resource stays, as a closed one.
void close_resource(Resource* resource);
/// Oldest first. `visit` must neither make nor free one.
void for_each_resource(FunctionRef<void(Resource*)> visit);
/// Newest first, at the end of a request.
void close_all_resources();

} // namespace zou
