// Whether two nodes are alike, and where one stands from the other.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

enum Position : int64_t {
    disconnected = 1,
    preceding = 2,
    following = 4,
    containing = 8,
    contained = 16,
    implementation_specific = 32,
};

inline constexpr BuiltinConstant position_constants[] = {
    constant("DOCUMENT_POSITION_DISCONNECTED", disconnected),
    constant("DOCUMENT_POSITION_PRECEDING", preceding),
    constant("DOCUMENT_POSITION_FOLLOWING", following),
    constant("DOCUMENT_POSITION_CONTAINS", containing),
    constant("DOCUMENT_POSITION_CONTAINED_BY", contained),
    constant("DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC", implementation_specific),
};

inline bool is_same_node(Node& self, Object* other) { return self.get() == node_of(other); }
bool is_equal_node(Node& self, Object* other);
/// The `Position` bits of the other node.
int64_t compare_document_position(Node& self, Object* other);

} // namespace zou::dom
