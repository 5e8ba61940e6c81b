// Machine code *attempts* a repeatable built-in: it calls it with borrowed arguments, in a frame that is on no stack,
// and with its own frames not written out. Whatever would raise an error, run PHP code or look at the frames gives the
// attempt up, and the call is then made again in the ordinary way.
#pragma once

#include "runtime/errors.h"
#include "runtime/frame.h"

namespace zou {

ZOU_INLINE bool is_attempting() { return request.frame && (request.frame->call_info & Frame::is_attempt); }

/// Unwinds, with no exception pending.
ZOU_INLINE void give_up_any_attempt() {
    if (is_attempting()) [[unlikely]]
        throw Unwind{};
}

} // namespace zou
