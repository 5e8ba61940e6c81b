#include "value/array_storage.h"

#include "base/ascii.h"
#include "value/short_text.h"

#include <algorithm>
#include <charconv>

namespace zou {

constinit EmptyArray empty_array{
    {Counted::permanent_count, static_cast<uint8_t>(Tag::Array), heap::permanent_class, 0}};

namespace {

constexpr uint32_t largest_constant_record = 8;

/// Whether it is a full map, with keys that no list has, and has nothing to intern or to copy.
bool is_ready_to_last(const Array* array) {
    const auto lasts = [](Value value) {
        return value.is_string() ? value.as_string()->has_flag(String::interned)
                                 : !value.is_counted() || value.as_counted()->is_permanent();
    };
    if (!ArrayStorage::is_full_map(array) || array->is_list() || array->internal_pointer() != 0) return false;
    for (auto [key, value] : *array)
        if (!lasts(key.to_value()) || !lasts(value)) return false;
    return true;
}

/// Zero until the string's hash has been computed.
ZOU_INLINE uint32_t known_hash(const String* text) { return reinterpret_cast<const ShortString*>(text)->hash; }

[[gnu::noinline]] Value& cell_slowly(ArrayRc& array, Key key) {
    Array* map = array.get();
    if (!ArrayStorage::is_open_map(map)) {
        // `add` copies and grows in one step.
        const bool is_missing = map->is_empty() || (map->is_shared() && !map->contains(key));
        Value* existing = is_missing ? nullptr : array.existing_cell(key);
        return existing ? *existing : array.add(key);
    }
    // One probe finds the key or the place for it.
    const uint32_t hash = ArrayStorage::hash_of(key);
    for (uint32_t probe = hash;; ++probe) {
        uint32_t& entry = ArrayStorage::index_entry(map, probe);
        if (entry == ArrayStorage::no_bucket) return ArrayStorage::add_bucket(map, entry, key, hash);
        ArrayStorage::Bucket& bucket = ArrayStorage::map_buckets(map)[entry - 1];
        if (bucket.value.spare != hash) continue;
        if (key.is_int() ? bucket.index == key.as_int() : have_same_text(key.as_string(), bucket.string))
            return bucket.value;
    }
}

/// The common case of that, which makes no call and so saves no register. Null for any other.
ZOU_INLINE Value* cell_quickly(Array* map, Key key) {
    if (!map->is_map() || map->is_shared()) return nullptr;
    const uint32_t hash = key.is_int() ? hash_int(key.as_int()) : known_hash(key.as_string());
    if (hash == 0) return nullptr;
    for (uint32_t probe = hash;; ++probe) {
        uint32_t& entry = ArrayStorage::index_entry(map, probe);
        if (entry == ArrayStorage::no_bucket)
            return ArrayStorage::has_room(map) ? &ArrayStorage::add_bucket(map, entry, key, hash) : nullptr;
        ArrayStorage::Bucket& bucket = ArrayStorage::map_buckets(map)[entry - 1];
        if (bucket.value.spare != hash) continue;
        const bool is_same = key.is_int() ? bucket.index == key.as_int() : bucket.string == key.as_string();
        return is_same && !bucket.value.is_undef() ? &bucket.value : nullptr;
    }
}

[[gnu::noinline]] void set_slowly(ArrayRc& array, Key key, Value owned) { array.exchange(key, Owned::adopt(owned)); }

/// The cell of `array` for a name that is in `table`, its own or its shape, under a string with the same text.
[[gnu::noinline]] Value* find_text(const Array* array, const Array* table, const String* name) {
    const uint32_t hash = name->hash();
    for (uint32_t probe = hash;; ++probe) {
        const uint32_t entry = ArrayStorage::index_entry(table, probe);
        if (entry == ArrayStorage::no_bucket) return nullptr;
        const ArrayStorage::Bucket& bucket = ArrayStorage::map_buckets(table)[entry - 1];
        if (bucket.value.spare == hash && have_same_text(name, bucket.string))
            return &ArrayStorage::cell_at(array, entry - 1);
    }
}

} // namespace

std::optional<int64_t> parse_canonical_int(std::string_view text) {
    const size_t sign = text.starts_with('-');
    if (text.size() == sign || !is_digit(text[sign]) || (text[sign] == '0' && text.size() > 1)) return std::nullopt;
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
}

Key Key::from_possibly_numeric(String* name) {
    const std::optional<int64_t> index = parse_canonical_int(name->view());
    return index ? Key(*index) : verbatim(name);
}

Array* Array::make_permanent(const Array* array) {
    if (array->is_permanent()) return const_cast<Array*>(array);
    if (array->is_empty()) return empty();
    // A larger one is mostly a table to look computed keys up in.
    const Array* shape = array->size() <= largest_constant_record ? shape_like(array) : nullptr;
    if (!shape && is_ready_to_last(array)) return ArrayStorage::copy_to_permanent(array);
    ArrayRc exact = shape              ? ArrayRc::record(shape)
                    : array->is_list() ? ArrayRc::list(array->size())
                                       : ArrayRc::map(array->size());
    for (auto [key, value] : *array) {
        const Value element = value.is_string()  ? Value(interned(value.as_string()))
                              : value.is_array() ? Value(make_permanent(value.as_array()))
                                                 : value;
        if (!exact->is_map()) {
            exact.fill(element);
        } else {
            exact.add(key.is_string() ? Key::verbatim(interned(key.as_string())) : key) = retained(element);
        }
    }
    return ArrayStorage::copy_to_permanent(exact);
}

int64_t Array::next_index() const {
    if (is_record()) return 0;
    if (!is_map()) return std::max(size_, detail_ / 2);
    return map().next_index == ArrayStorage::no_index_yet ? 0 : map().next_index;
}

Array::Position Array::seek_before(Position position) const {
    for (position = std::min(position, end_position()); position > 0; --position)
        if (!value_at(position - 1).is_undef()) return position - 1;
    return end_position();
}

bool Array::keys_are_list() const {
    int64_t expected = 0;
    for (auto [key, value] : *this)
        if (!key.is_int() || key.as_int() != expected++) return false;
    return true;
}

Value* Array::find_in_map(int64_t index) const {
    // Keys that count up from any number are found without the index.
    if (const uint64_t guess = static_cast<uint64_t>(index) - static_cast<uint64_t>(buckets()->index);
        guess < map().used && buckets()[guess].index == index && !buckets()[guess].has_string_key() &&
        !buckets()[guess].value.is_undef())
        return &buckets()[guess].value;
    const uint32_t hash = hash_int(index);
    const uint32_t* entries = ArrayStorage::index_of(this);
    for (uint32_t probe = hash;; ++probe) {
        const uint32_t entry = entries[probe & map().index_mask];
        if (entry == ArrayStorage::no_bucket) return nullptr;
        Bucket& bucket = buckets()[entry - 1];
        if (bucket.index == index && bucket.value.spare == hash) return &bucket.value;
    }
}

Value* Array::find_name(const String* name) const {
    const Array* table = is_map() ? this : keys_of_record();
    const uint32_t hash = known_hash(name);
    for (uint32_t probe = hash; hash; ++probe) {
        const uint32_t entry = ArrayStorage::index_entry(table, probe);
        if (entry == ArrayStorage::no_bucket) return nullptr;
        const Bucket& bucket = table->buckets()[entry - 1];
        if (bucket.value.spare != hash) continue;
        if (bucket.string != name) break;
        return &ArrayStorage::cell_at(this, entry - 1);
    }
    return find_text(this, table, name);
}

ArrayRc ArrayRc::list(size_t capacity) { return adopt(ArrayStorage::make_list(capacity)); }
ArrayRc ArrayRc::map(size_t capacity) { return adopt(ArrayStorage::make_map(capacity)); }
ArrayRc ArrayRc::record(const Array* shape) { return adopt(ArrayStorage::make_record(shape, shape->size())); }

ArrayRc ArrayRc::list_of(std::span<const Value> values) {
    if (values.empty()) return {};
    ArrayRc array = list(values.size());
    for (const Value& value : values) array->elements()[array->size_++] = retained(value);
    return array;
}

void ArrayRc::copy() {
    Array* original = pointer_;
    pointer_ = ArrayStorage::copy(original);
    --original->refcount;
}

void ArrayRc::unpack() { pointer_ = ArrayStorage::unpack(pointer_); }

bool ArrayRc::append_slowly(Owned value) {
    if (Array* list = pointer_; list->is_packed() && list->packed_tag() == value.tag && !list->is_shared() &&
                                !list->detail_ && list->size_ < list->capacity_)
        return list->payloads()[list->size_++] = value.leak().bits, true;
    if (pointer_->has_keys() || pointer_->detail_ || pointer_ == Array::empty()) {
        Value* cell = append_cell_slowly();
        if (cell) *cell = value.leak();
        return cell != nullptr;
    }
    separate();
    ArrayStorage::push(*this, value.leak());
    return true;
}

Value* ArrayRc::append_cell_slowly() {
    if (pointer_ == Array::empty()) {
        *this = list(ArrayStorage::smallest_grown_list);
        return append_cell();
    }
    const int64_t index = pointer_->next_index();
    if (index == INT64_MAX && pointer_->contains(index)) return nullptr;
    return &add(index);
}

Value& ArrayRc::add(Key key) {
    if (!ArrayStorage::is_open_map(pointer_)) return ArrayStorage::add_slowly(*this, key);
    const uint32_t hash = key.is_int() ? hash_int(key.as_int()) : known_hash(key.as_string());
    if (hash == 0) return ArrayStorage::add_slowly(*this, key);
    uint32_t probe = hash;
    while (ArrayStorage::index_entry(pointer_, probe) != ArrayStorage::no_bucket) ++probe;
    return ArrayStorage::add_bucket(pointer_, ArrayStorage::index_entry(pointer_, probe), key, hash);
}

Value& ArrayRc::cell(Key key) {
    Value* found = cell_quickly(pointer_, key);
    return found ? *found : cell_slowly(*this, key);
}

[[gnu::noinline]] Owned ArrayRc::exchange(Key key, Owned value) {
    if (!pointer_->has_keys() && key.is_int()) {
        if (key.as_int() == pointer_->size_) {
            separate();
            ArrayStorage::push(*this, value.leak());
            return {};
        }
        if (pointer_->is_packed() && pointer_->packed_tag() == value.tag && pointer_->has_index(key)) {
            separate();
            const Tag tag = value.tag;
            return Owned::adopt({tag, std::exchange(pointer_->payloads()[key.as_int()], value.leak().bits)});
        }
    }
    Value& cell = cell_slowly(*this, key);
    const Value old(cell.tag, cell.bits);
    cell = value.leak();
    return Owned::adopt(old);
}

void ArrayRc::set(Key key, Owned value) {
    Value* found = cell_quickly(pointer_, key);
    found ? replace(*found, std::move(value)) : set_slowly(*this, key, value.leak());
}

Value& ArrayRc::cell_at(Array::Position position) {
    expose_cells();
    return ArrayStorage::cell_at(pointer_, position);
}

bool ArrayRc::remove(Key key) {
    if (!pointer_->contains(key)) return false;
    separate();
    if (!pointer_->is_map()) {
        // A position past the last element must stay past it when another is added.
        const bool has_position_after =
            pointer_->has_flag(Array::has_cursors) || pointer_->internal_pointer_ >= pointer_->size_;
        if (key.is_int() && key.as_int() == pointer_->size_ - 1 && !has_position_after) {
            pointer_->detail_ = 2 * static_cast<uint32_t>(pointer_->next_index()) + 1;
            release(pointer_->value_at(--pointer_->size_));
            return true;
        }
        pointer_ = ArrayStorage::to_map(pointer_);
    }
    auto& bucket = *reinterpret_cast<Array::Bucket*>(pointer_->find_cell(key));
    const Owned removed = Owned::adopt(bucket.value);
    if (bucket.has_string_key()) release(bucket.string);
    // No key matches this: the hash of 0 is 0.
    bucket.value = Value::undef();
    bucket.value.spare = 1;
    bucket.index = 0;
    --pointer_->size_;
    return true;
}

Owned ArrayRc::pop() {
    separate();
    pointer_->internal_pointer_ = 0;
    if (!pointer_->has_keys() && !pointer_->detail_) {
        if (pointer_->has_flag(Array::has_cursors)) [[unlikely]]
            ArrayCursor::transfer(pointer_, pointer_,
                                  [this](Array::Position at) { return std::min(at, pointer_->size_ - 1); });
        return Owned::adopt(pointer_->value_at(--pointer_->size_));
    }
    const Array::Position last = pointer_->seek_before(pointer_->end_position());
    const Key key = pointer_->key_at(last);
    Owned value = pointer_->value_at(last);
    remove(key);
    if (pointer_->is_map()) {
        if (key.is_int() && key.as_int() == pointer_->map().next_index - 1) --pointer_->map().next_index;
        // Trailing holes would make each further pop slower.
        if (pointer_->map().used > 2 * pointer_->size_ + 8) pointer_ = ArrayStorage::grow_map(pointer_);
    }
    return value;
}

Owned ArrayRc::shift() {
    separate();
    Array* array = pointer_;
    const Array::Position first = array->seek(0);
    Owned value = array->value_at(first);
    if (!array->has_keys()) {
        release(value);
        const size_t width = array->is_packed() ? sizeof(uint64_t) : sizeof(Value);
        auto* const start = reinterpret_cast<std::byte*>(array->elements());
        std::memmove(start, start + width, --array->size_ * width);
        array->internal_pointer_ = array->detail_ = 0;
        ArrayCursor::transfer(array, array, [](Array::Position position) { return position - (position > 0); });
        return value;
    }
    ArrayRc rest = list(array->size_);
    for (auto at = array->seek(first + 1); at != array->end_position(); at = array->seek(at + 1)) {
        const Key key = array->key_at(at);
        key.is_int() ? void(rest.append(array->value_at(at))) : rest.set(key, array->value_at(at));
    }
    ArrayCursor::transfer(array, rest, [&](Array::Position position) {
        Array::Position kept = 0;
        for (auto at = array->seek(first + 1); at < position && at != array->end_position(); at = array->seek(at + 1))
            ++kept;
        return kept;
    });
    *this = std::move(rest);
    return value;
}

void ArrayRc::set_internal_pointer(Array::Position position) {
    if (pointer_->internal_pointer_ == position) return;
    separate();
    pointer_->internal_pointer_ = position;
}

} // namespace zou
