#include "value/array_storage.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

[[clang::no_destroy]] constinit std::vector<ArrayCursor*> cursors;

} // namespace

ArrayCursor::~ArrayCursor() {
    if (registered_) cursors.erase(std::find(cursors.rbegin(), cursors.rend(), this).base() - 1);
}

Array::Position& ArrayCursor::position_in(ArrayRc& array) {
    if (!std::exchange(registered_, true)) cursors.push_back(this);
    const bool is_same = array.get() == array_ || array.get() == copy_;
    array.separate();
    if (!is_same) position_ = 0;
    array_ = array;
    copy_ = nullptr;
    array_->set_flag(Array::has_cursors);
    return position_;
}

void ArrayCursor::transfer(Array* from, Array* to, FunctionRef<Array::Position(Array::Position)> new_position) {
    if (!from->has_flag(Array::has_cursors)) return;
    for (ArrayCursor* cursor : cursors)
        if (cursor->array_ == from || cursor->copy_ == from) cursor->position_ = new_position(cursor->position_);
    ArrayStorage::move_cursors(from, to);
}

void ArrayStorage::move_cursors(Array* from, Array* to) {
    for (ArrayCursor* cursor : cursors) {
        if (cursor->array_ == from) cursor->array_ = to;
        if (cursor->copy_ == from) cursor->copy_ = to;
    }
    if (to && !to->is_permanent()) to->set_flag(Array::has_cursors);
}

void ArrayStorage::note_copy_for_cursors(Array* original, Array* copy) {
    for (ArrayCursor* cursor : cursors) {
        if (cursor->array_ != original && cursor->copy_ != original) continue;
        cursor->copy_ = copy;
        copy->set_flag(Array::has_cursors);
    }
}

} // namespace zou
