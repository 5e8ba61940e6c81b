// Builds a unit in place, in scratch memory that never moves, and then copies the whole block to permanent memory.
#pragma once

#include "bytecode/unit.h"

#include <array>
#include <cstring>
#include <vector>

namespace zou::compiler {

/// What becomes a `Literal`.
struct ConstantValue {
    Value value = Value::undef();
    const FunctionDef* initializer = nullptr; ///< If the value must wait for run time.
    std::string_view text;                    ///< The source of the initializer.
    std::span<const AttributeDef> attributes; ///< Instead of a value, for DECLARE_ATTRIBUTED_CONST.

    bool is_known() const { return !value.is_undef(); }
};

/// Only one may exist at a time.
class UnitWriter {
public:
    UnitWriter();
    UnitWriter(const UnitWriter&) = delete;
    UnitWriter& operator=(const UnitWriter&) = delete;

    Unit& unit() { return *unit_; }

    template <class T> std::span<T> make_array(size_t count) {
        auto* items = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
        for (size_t i = 0; i < count; ++i) new (items + i) T();
        return {items, count};
    }
    template <class T> T& make() { return make_array<T>(1)[0]; }
    /// Makes `list` that long, and gives its items to fill in.
    template <class T> std::span<T> resize(RelativeList<T>& list, size_t count) {
        const std::span<T> items = make_array<T>(count);
        list = items;
        return items;
    }

    template <class T> void write(RelativeList<T>& list, const std::vector<T>& items) {
        const size_t bytes = items.size() * sizeof(T);
        if (bytes)
            list = {static_cast<const T*>(std::memcpy(allocate(bytes, alignof(T)), items.data(), bytes)), items.size()};
    }
    template <class T> void write(RelativeList<Relative<T>>& list, const std::vector<const T*>& items) {
        const T* const* item = items.data();
        for (Relative<T>& pointer : resize(list, items.size())) pointer = *item++;
    }
    void write(RelativeText& field, std::string_view text);
    void write(RelativeList<RelativeText>& list, const std::vector<std::string_view>& texts);
    void write(Literal& literal, Value value);
    void write(Literal& literal, const ConstantValue& constant);

    const Unit* publish();

private:
    struct Text {
        uint32_t offset, size;
    };

    void* allocate(size_t bytes, size_t alignment);
    /// Nearly half of all text repeats some that came shortly before.
    void write_once(RelativeText& field, std::string_view text, uint32_t hash);

    std::array<Text, 512> recent_texts_{}; ///< By hash.
    char* start_;
    size_t size_ = 0;
    Unit* unit_;
};

} // namespace zou::compiler
