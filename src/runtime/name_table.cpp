// Names and members in order, and an open-addressed index with twice as many entries. A look-up by an interned name
// reads nothing but the index.
#include "runtime/name_table.h"

#include "base/permanent.h"

#include <algorithm>
#include <bit>

namespace zou {

void* UntypedNameTable::find(std::string_view name, uint32_t hash) const {
    if (size_ == 0) return nullptr;
    const uint32_t mask = capacity_ * 2 - 1;
    for (uint32_t i = hash; index_[i & mask].hash; ++i) {
        const Entry& entry = index_[i & mask];
        if (entry.hash == hash && (entry.name->data() == name.data() || entry.name->view() == name))
            return entry.member;
    }
    return nullptr;
}

UntypedNameTable::Entry& UntypedNameTable::entry_for(const String* interned_name) {
    const uint32_t mask = capacity_ * 2 - 1;
    uint32_t i = interned_name->hash();
    while (index_[i & mask].hash && index_[i & mask].name != interned_name) ++i;
    return index_[i & mask];
}

void UntypedNameTable::reserve(size_t count) {
    if (count <= capacity_) return;
    capacity_ = static_cast<uint32_t>(std::bit_ceil(count));
    String** names = make_permanent_array<String*>(capacity_).data();
    void** members = make_permanent_array<void*>(capacity_).data();
    std::copy_n(std::exchange(names_, names), size_, names);
    std::copy_n(std::exchange(members_, members), size_, members);
    index_ = make_permanent_array<Entry>(size_t{capacity_} * 2).data();
    for (uint32_t i = 0; i < size_; ++i) entry_for(names_[i]) = {names_[i]->hash(), names_[i], members_[i]};
}

void UntypedNameTable::set(String* interned_name, void* member) {
    if (size_ == capacity_) reserve(std::max(size_ + 1, 4u));
    Entry& entry = entry_for(interned_name);
    const auto position = entry.hash ? std::find(names_, names_ + size_, interned_name) - names_ : size_++;
    entry = {interned_name->hash(), interned_name, member};
    names_[position] = interned_name;
    members_[position] = member;
}

} // namespace zou
