// Names and members in order, and an open-addressed index with twice as many entries, each a position plus one.
#include "runtime/name_table.h"

#include "base/permanent.h"

#include <algorithm>

namespace zou {

void* UntypedNameTable::find(std::string_view name, uint32_t hash) const {
    if (size_ == 0) return nullptr;
    const uint32_t mask = capacity_ * 2 - 1;
    for (uint32_t i = hash; index_[i & mask]; ++i) {
        const uint32_t position = index_[i & mask] - 1;
        const String* candidate = names_[position];
        if (candidate->hash() != hash || candidate->size() != name.size()) continue;
        if (candidate->data() == name.data() || candidate->view() == name) return members_[position];
    }
    return nullptr;
}

void UntypedNameTable::set(String* interned_name, void* member) {
    const auto entry_for = [this](const String* name) -> uint32_t& {
        const uint32_t mask = capacity_ * 2 - 1;
        uint32_t i = name->hash();
        while (index_[i & mask] && names_[index_[i & mask] - 1] != name) ++i;
        return index_[i & mask];
    };
    if (size_ == capacity_) {
        capacity_ = capacity_ ? capacity_ * 2 : 4;
        String** names = make_permanent_array<String*>(capacity_).data();
        void** members = make_permanent_array<void*>(capacity_).data();
        std::copy_n(std::exchange(names_, names), size_, names);
        std::copy_n(std::exchange(members_, members), size_, members);
        index_ = make_permanent_array<uint32_t>(size_t{capacity_} * 2).data();
        for (uint32_t position = 0; position < size_; ++position) entry_for(names_[position]) = position + 1;
    }
    uint32_t& entry = entry_for(interned_name);
    if (!entry) {
        names_[size_] = interned_name;
        entry = ++size_;
    }
    members_[entry - 1] = member;
}

} // namespace zou
