// PHP's ordered maps. `Array` reads, `ArrayRc` writes, and neither shows which layout is in use.
#pragma once

#include "value/string.h"

#include <optional>
#include <span>

namespace zou {

/// The integer that `text` spells canonically ("12", "-3", but not "012" or "1.0"), as array keys read it.
std::optional<int64_t> parse_canonical_int(std::string_view text);

/// An int, or a borrowed string.
class Key {
public:
    template <std::integral T> Key(T index) : index_(static_cast<int64_t>(index)) {}
    /// The key of `$array[$name]`: "12" becomes 12.
    ZOU_INLINE Key(String* name) : string_(name) {
        if (name->data()[0] <= '9') [[unlikely]]
            *this = from_possibly_numeric(name);
    }
    Key(const Rc<String>& name) : Key(name.get()) {}
    /// A string key as it stands, as tables of properties and variables have them.
    static Key verbatim(String* name) {
        Key key(0);
        key.string_ = name;
        return key;
    }

    bool is_int() const { return string_ == nullptr; }
    bool is_string() const { return string_ != nullptr; }
    int64_t as_int() const { return index_; }
    String* as_string() const { return string_; }
    Value to_value() const { return string_ ? Value(string_) : Value(index_); }
    bool operator==(const Key& other) const {
        return string_ ? other.string_ && string_->equals(other.string_) : other.is_int() && index_ == other.index_;
    }

private:
    static Key from_possibly_numeric(String* name);

    String* string_ = nullptr;
    int64_t index_ = 0;
};

class Array : public Counted {
public:
    /// A place in the order of elements. It stays valid until the array is written to.
    using Position = uint32_t;
    static constexpr uint32_t max_size = 1u << 30;

    struct Entry {
        Key key;
        Value value; ///< May be a reference.
    };

    class Iterator {
    public:
        Iterator(const Array* array, Position position) : array_(array), position_(position) {}
        Entry operator*() const { return {array_->key_at(position_), array_->value_at(position_)}; }
        Iterator& operator++() {
            position_ = array_->seek(position_ + 1);
            return *this;
        }
        bool operator==(const Iterator& other) const { return position_ == other.position_; }

    private:
        const Array* array_;
        Position position_;
    };

    /// The permanent `[]`.
    static Array* empty();
    /// A deep copy that lasts as long as the process. `array` holds only scalars, strings and such arrays.
    static Array* make_permanent(const Array* array);

    uint32_t size() const { return size_; }
    bool is_empty() const { return size_ == 0; }
    /// Whether the keys are 0, 1, 2... in order.
    bool is_list() const { return !has_keys() || keys_are_list(); }
    /// For profiles, and for code that has a quicker way with some layouts.
    bool has_list_layout() const { return layout() == list_layout; }
    bool is_packed() const { return layout() != list_layout && layout() < record_layout; }
    bool is_map() const { return has_flag(map_layout); }
    /// The keys of a record, as a permanent map in the same order. Null for the other layouts.
    const Array* shape() const { return is_record() ? keys_of_record() : nullptr; }
    /// The shape with the keys of `array`. Null unless all are strings, and while there is room for more shapes.
    static const Array* shape_like(const Array* array);
    /// The key that `$array[] =` would use.
    int64_t next_index() const;

    /// The element, which may be a reference, or undef.
    ZOU_INLINE Value find(Key key) const {
        if (is_packed()) [[unlikely]]
            return has_index(key) ? value_at(static_cast<Position>(key.as_int())) : Value::undef();
        const Value* cell = find_cell(key);
        return cell ? Value(cell->tag, cell->bits) : Value::undef();
    }
    /// The element's value, or undef.
    ZOU_INLINE Value get(Key key) const { return find(key).deref(); }
    bool contains(Key key) const { return has_keys() ? find_by_key(key) != nullptr : has_index(key); }

    Position end_position() const { return is_map() ? map().used : size_; }
    /// The first element at or after `from`, or `end_position()`.
    ZOU_INLINE Position seek(Position from) const {
        if (!is_map()) return from < size_ ? from : size_;
        while (from < map().used && buckets()[from].value.is_undef()) ++from;
        return from < map().used ? from : map().used;
    }
    /// The last element before `position`, or `end_position()`.
    Position seek_before(Position position) const;
    ZOU_INLINE Key key_at(Position position) const {
        return has_keys() ? (is_map() ? this : keys_of_record())->buckets()[position].key() : Key(position);
    }
    ZOU_INLINE Value value_at(Position position) const {
        if (is_packed()) [[unlikely]]
            return {packed_tag(), payloads()[position]};
        const Value& cell = is_map() ? buckets()[position].value : elements()[position];
        return {cell.tag, cell.bits};
    }
    /// Where `current()` and `key()` look.
    Position internal_pointer() const { return seek(internal_pointer_); }

    Iterator begin() const { return {this, seek(0)}; }
    Iterator end() const { return {this, end_position()}; }

private:
    friend class ArrayRc;
    friend class ArrayCursor;
    friend struct ArrayStorage;
    friend struct Layout;

    // The low byte of the flags is the layout. After this header:
    // - a list has its values;
    // - a packed list has only their payloads, and their one tag is its layout;
    // - a record has its values too, and shares its keys with other records;
    // - a map has a `MapHeader`, its buckets in order, and an open-addressed index of bucket numbers.
    static constexpr uint8_t list_layout = 0, record_layout = 0x40, map_layout = 0x80;
    static constexpr uint16_t has_cursors = 1 << 9;

    struct MapHeader {
        uint32_t used; ///< Buckets taken, removed ones included.
        uint32_t index_mask;
        int64_t next_index;
    };

    struct Bucket {
        Value value; ///< Undef once removed. Its spare field is the key's hash; the top bit marks a string.
        union {
            String* string;
            int64_t index;
        };
        bool has_string_key() const { return static_cast<int32_t>(value.spare) < 0; }
        Key key() const { return has_string_key() ? Key::verbatim(string) : Key(index); }
    };

    uint8_t layout() const { return static_cast<uint8_t>(flags); }
    bool has_keys() const { return has_flag(record_layout | map_layout); }
    bool is_record() const { return has_flag(record_layout); }
    Tag packed_tag() const { return static_cast<Tag>(layout()); }
    bool has_index(Key key) const { return key.is_int() && static_cast<uint64_t>(key.as_int()) < size_; }

    Value* elements() const { return reinterpret_cast<Value*>(const_cast<Array*>(this + 1)); }
    uint64_t* payloads() const { return reinterpret_cast<uint64_t*>(const_cast<Array*>(this + 1)); }
    const Array* keys_of_record() const { return reinterpret_cast<const Array*>(uintptr_t{detail_}); }
    MapHeader& map() const { return *reinterpret_cast<MapHeader*>(const_cast<Array*>(this + 1)); }
    Bucket* buckets() const { return reinterpret_cast<Bucket*>(&map() + 1); }

    bool keys_are_list() const;
    Value* find_in_map(int64_t index) const;
    Value* find_name(const String* name) const;
    ZOU_INLINE Value* find_by_key(Key key) const {
        return key.is_string() ? find_name(key.as_string()) : is_map() ? find_in_map(key.as_int()) : nullptr;
    }
    /// A packed list has no cells.
    ZOU_INLINE Value* find_cell(Key key) const {
        return has_keys() ? find_by_key(key) : has_index(key) ? elements() + key.as_int() : nullptr;
    }

    uint32_t size_;
    uint32_t capacity_;
    Position internal_pointer_;
    /// Of a record, the address of its shape. Of a list whose last elements were unset, twice its next index plus
    /// one, which no address is. Otherwise zero.
    uint32_t detail_;
};

struct EmptyArray {
    Counted header;
    uint32_t zeros[4];
};

extern constinit EmptyArray empty_array;

inline Array* Array::empty() { return reinterpret_cast<Array*>(&empty_array); }

/// Owns an array and writes to it. Writing copies a shared array first, and may move it.
/// A cell that it returns stays valid until the next write. Asking for a cell is a write: it unpacks a packed list.
class [[clang::trivial_abi]] ArrayRc : public Rc<Array> {
public:
    ArrayRc() : Rc(Array::empty()) {}
    ArrayRc(Array* borrowed) : Rc(borrowed) {}
    ArrayRc(Rc<Array> handle) : Rc(std::move(handle)) {}

    /// Empty arrays with room for `capacity` elements: appended ones, or ones with any keys.
    static ArrayRc list(size_t capacity);
    static ArrayRc map(size_t capacity);
    /// A record that must be given a value for each key of `shape`, in order, by `fill`.
    static ArrayRc record(const Array* shape);
    ZOU_INLINE void fill(Owned value) { pointer_->elements()[pointer_->size_++] = value.leak(); }
    static ArrayRc list_of(std::span<const Value> values);
    /// The handle of a cell that holds an array, to write to it in place.
    static ArrayRc& in(Value& cell) { return reinterpret_cast<ArrayRc&>(cell.bits); }

    /// Replaces the element, even if it is a reference.
    void set(Key key, Owned value);
    /// Fails, and returns false, only when the next index would pass the largest int.
    ZOU_INLINE bool append(Owned value) {
        if (!is_open_list()) [[unlikely]]
            return append_slowly(std::move(value));
        fill(std::move(value));
        return true;
    }
    /// A new null element at the end, or null where `append` fails.
    ZOU_INLINE Value* append_cell() {
        if (!is_open_list()) [[unlikely]]
            return append_cell_slowly();
        return &(pointer_->elements()[pointer_->size_++] = Value::null());
    }
    /// As `set`, but gives what the element held, or null if it is new.
    Owned exchange(Key key, Owned value);
    /// The element's cell, added as null if it is missing.
    Value& cell(Key key);
    /// A new null element, with a key that the array lacks.
    Value& add(Key key);
    /// The element's cell, or null if it is missing.
    ZOU_INLINE Value* existing_cell(Key key) {
        expose_cells();
        return pointer_->find_cell(key);
    }
    Value& cell_at(Array::Position position);
    bool remove(Key key);
    /// Removes the last element as `array_pop` does, giving its index back. The array must not be empty.
    Owned pop();
    /// Removes the first element as `array_shift` does, renumbering int keys. The array must not be empty.
    Owned shift();
    void set_internal_pointer(Array::Position position);
    /// Makes this the only handle of its array. Positions are kept.
    ZOU_INLINE void separate() {
        if (pointer_->is_shared()) [[unlikely]]
            copy();
    }

private:
    friend struct ArrayStorage;

    ZOU_INLINE bool is_open_list() const {
        return !pointer_->is_shared() && pointer_->has_list_layout() && pointer_->size_ != pointer_->capacity_ &&
               !pointer_->detail_;
    }
    ZOU_INLINE void expose_cells() {
        separate();
        if (pointer_->is_packed()) [[unlikely]]
            unpack();
    }
    void copy();
    void unpack();
    bool append_slowly(Owned value);
    Value* append_cell_slowly();
};

/// A position that follows its element while the array is written to, for `foreach` by reference.
class ArrayCursor {
public:
    ArrayCursor() = default;
    ArrayCursor(const ArrayCursor&) = delete;
    ArrayCursor& operator=(const ArrayCursor&) = delete;
    ~ArrayCursor();

    /// Separates `array` and gives the place in it. In another array than last time, that is its internal pointer.
    Array::Position& position_in(ArrayRc& array);
    /// For functions that rebuild an array in place: moves the cursors of `from` to `to`.
    static void transfer(Array* from, Array* to, FunctionRef<Array::Position(Array::Position)> new_position);

private:
    friend struct ArrayStorage;

    Array* array_ = nullptr;
    Array* copy_ = nullptr; ///< The latest copy of `array_`, which the loop's variable may now hold.
    Array::Position position_ = 0;
    bool registered_ = false;
};

} // namespace zou
