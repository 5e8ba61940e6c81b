#include "value/array_storage.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

[[clang::no_destroy]] constinit std::vector<ArrayCursor*> cursors;

/// The copies of a cursor's array before the latest, since the loop last took a step. Its variable may hold any.
struct EarlierCopy {
    ArrayCursor* cursor;
    Array* array;

    bool operator==(const EarlierCopy&) const = default;
};
[[clang::no_destroy]] constinit std::vector<EarlierCopy> earlier_copies;

bool is_earlier_copy(ArrayCursor* cursor, Array* array) {
    return std::ranges::find(earlier_copies, EarlierCopy{cursor, array}) != earlier_copies.end();
}

void forget_earlier_copies(const ArrayCursor* cursor) {
    std::erase_if(earlier_copies, [cursor](const EarlierCopy& copy) { return copy.cursor == cursor; });
}

} // namespace

ArrayCursor::~ArrayCursor() {
    forget_earlier_copies(this);
    if (registered_) cursors.erase(std::find(cursors.rbegin(), cursors.rend(), this).base() - 1);
}

Array::Position& ArrayCursor::position_in(ArrayRc& array) {
    const bool is_new = !std::exchange(registered_, true);
    if (is_new) cursors.push_back(this);
    const bool is_same = array.get() == array_ || array.get() == copy_ || is_earlier_copy(this, array);
    array.separate();
    if (!is_same) position_ = is_new ? 0 : array->internal_pointer();
    array_ = array;
    copy_ = nullptr;
    if (!earlier_copies.empty()) [[unlikely]]
        forget_earlier_copies(this);
    array_->set_flag(Array::has_cursors);
    return position_;
}

void ArrayCursor::transfer(Array* from, Array* to, FunctionRef<Array::Position(Array::Position)> new_position) {
    if (!from->has_flag(Array::has_cursors)) return;
    for (ArrayCursor* cursor : cursors)
        if (cursor->array_ == from || cursor->copy_ == from || is_earlier_copy(cursor, from))
            cursor->position_ = new_position(cursor->position_);
    ArrayStorage::move_cursors(from, to);
}

void ArrayStorage::move_cursors(Array* from, Array* to) {
    for (ArrayCursor* cursor : cursors) {
        if (cursor->array_ == from) cursor->array_ = to;
        if (cursor->copy_ == from) cursor->copy_ = to;
    }
    for (EarlierCopy& copy : earlier_copies)
        if (copy.array == from) copy.array = to;
    std::erase_if(earlier_copies, [](const EarlierCopy& copy) { return !copy.array; });
    if (to && !to->is_permanent()) to->set_flag(Array::has_cursors);
}

void ArrayStorage::note_copy_for_cursors(Array* original, Array* copy) {
    for (ArrayCursor* cursor : cursors) {
        if (cursor->array_ != original && cursor->copy_ != original && !is_earlier_copy(cursor, original)) continue;
        if (cursor->copy_) earlier_copies.push_back({cursor, cursor->copy_});
        cursor->copy_ = copy;
        copy->set_flag(Array::has_cursors);
    }
}

} // namespace zou
