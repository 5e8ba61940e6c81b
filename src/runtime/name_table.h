// The members of a class by name, in the order they were added. It lasts for the process.
#pragma once

#include "base/low_pointer.h"
#include "value/string.h"

#include <span>

namespace zou {

class UntypedNameTable {
protected:
    void* find(std::string_view name, uint32_t hash) const;
    void set(String* interned_name, void* member);
    /// Makes room for so many members in all.
    void reserve(size_t count);

    struct Entry {
        uint32_t hash; ///< Zero if the entry is free.
        LowPointer<String> name;
        LowPointer<void> member;
    };

    Entry& entry_for(const String* interned_name);

    String** names_ = nullptr;
    void** members_ = nullptr;
    Entry* index_ = nullptr;
    uint32_t size_ = 0;
    uint32_t capacity_ = 0;
};

template <class T> class NameTable : UntypedNameTable {
public:
    T* find(const String* name) const { return static_cast<T*>(UntypedNameTable::find(name->view(), name->hash())); }
    T* find(std::string_view name) const { return static_cast<T*>(UntypedNameTable::find(name, hash_bytes(name))); }
    /// Adds a permanent member, or replaces one in its place.
    void set(String* interned_name, T* member) { UntypedNameTable::set(interned_name, member); }

    using UntypedNameTable::reserve;

    uint32_t size() const { return size_; }
    std::span<String* const> names() const { return {names_, size_}; }
    T* const* begin() const { return reinterpret_cast<T* const*>(members_); }
    T* const* end() const { return begin() + size_; }
};

} // namespace zou
