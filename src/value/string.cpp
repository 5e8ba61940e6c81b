#include "value/string.h"

#include "base/low_pointer.h"
#include "base/permanent.h"
#include "value/hashing.h"
#include "value/interning.h"
#include "value/short_text.h"
#include "value/upcalls.h"

#include <algorithm>
#include <charconv>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace zou {

namespace {

constexpr size_t overhead = sizeof(String) + 1;
constexpr size_t longest_int = 20;

uint32_t as_hash(uint64_t bits) { return static_cast<uint32_t>(bits) | 0x8000'0000; }

// The two kinds of hash differ only in the secret of XXH3.
constexpr auto keyed = [](const void* bytes, size_t size) {
    return as_hash(XXH3_64bits_withSecret(bytes, size, hash_secret.for_text, sizeof hash_secret.for_text));
};
constexpr auto fixed = [](const void* bytes, size_t size) { return as_hash(XXH3_64bits(bytes, size)); };

/// Always of sixteen bytes, so that it takes no branch.
ZOU_INLINE uint32_t hash_of(ShortText text, size_t size, auto hash) {
    text.words[1] |= uint64_t{size} << 56;
    return hash(text.words, sizeof text.words);
}

ZOU_INLINE uint32_t hash_of(std::string_view text, auto hash) {
    if (text.size() > ShortText::longest) return hash(text.data(), text.size());
    return hash_of(ShortText::of(text), text.size(), hash);
}

/// Open addressing over permanent strings. It has their hashes, so that a search visits no other string.
class InternTable {
public:
    struct Entry {
        uint32_t hash; ///< Zero if the entry is free.
        LowPointer<String> string;
    };

    Entry& place_of(std::string_view text, uint32_t hash) {
        if (2 * size_ >= entries_.size()) [[unlikely]]
            grow();
        return search(hash, [&](const Entry& entry) { return entry.hash == hash && entry.string->view() == text; });
    }
    void count_addition() { ++size_; }
    void prefetch(uint32_t hash) const {
        if (size_) __builtin_prefetch(&entries_[hash & (entries_.size() - 1)]);
    }

private:
    Entry& search(uint32_t hash, auto is_wanted) {
        for (size_t index = hash;; ++index)
            if (Entry& entry = entries_[index & (entries_.size() - 1)]; !entry.hash || is_wanted(entry)) return entry;
    }

    void grow() {
        const size_t size = entries_.size();
        const size_t wanted = std::max<size_t>(size * (size < 1 << 15 ? 8 : 2), 512);
        for (const Entry& entry : std::exchange(entries_, make_permanent_array<Entry>(wanted)))
            if (entry.hash) search(entry.hash, [](const Entry&) { return false; }) = entry;
    }

    std::span<Entry> entries_;
    size_t size_ = 0;
};

constinit InternTable interned_strings;

constexpr std::array<ShortString, ShortString::count> make_short_strings() {
    std::array<ShortString, ShortString::count> strings{};
    for (unsigned i = 0; i < strings.size(); ++i) {
        const Counted header{Counted::permanent_count, static_cast<uint8_t>(Tag::String), heap::permanent_class,
                             String::interned};
        strings[i] = {header, i != ShortString::empty, 0, {static_cast<char>(i)}};
    }
    return strings;
}

} // namespace

constinit std::array<ShortString, ShortString::count> short_strings = make_short_strings();

uint32_t hash_bytes(std::string_view bytes) { return hash_of(bytes, keyed); }
uint32_t interning_hash(std::string_view text) { return hash_of(text, fixed); }

uint32_t String::compute_hash() const {
    return hash_ = size_ > ShortText::longest ? hash_bytes(view()) : hash_of(ShortText::of(this), size_, keyed);
}

size_t String::capacity() const {
    return (size_class == heap::large_class ? heap::size_of_large(this) : heap::size_of_class(size_class)) - overhead;
}

Rc<String> String::allocate(size_t size) {
    const heap::SizeClass size_class = heap::size_class_for(size + overhead);
    auto* string = static_cast<String*>(heap::allocate(size_class, size + overhead));
    string->start_life(Tag::String, size_class);
    string->hash_ = 0;
    string->truncate(size);
    return Rc<String>::adopt(string);
}

Rc<String> String::make(std::string_view text) {
    if (text.size() <= 1) return text.empty() ? empty() : of_byte(static_cast<unsigned char>(text[0]));
    Rc<String> string = allocate(text.size());
    copy_bytes(string->mutable_data(), text);
    return string;
}

Rc<String> slice(String* whole, std::string_view part) {
    const size_t size = part.size();
    if (size == whole->size()) return whole;
    if (size < 2 || size > ShortText::longest) return String::make(part);
    // Whole words are copied, with no branch on the size, if the last of them is within `whole`.
    const size_t last_word = size & 8, readable = (whole->size() + 8) & ~size_t{7};
    if (part.data() + last_word + 8 > whole->data() + readable) return String::make(part);
    Rc<String> string = String::allocate(size);
    std::memcpy(string->mutable_data(), part.data(), 8);
    std::memcpy(string->mutable_data() + last_word, part.data() + last_word, 8);
    string->truncate(size);
    return string;
}

Rc<String> String::concat(std::string_view left, std::string_view right) {
    Rc<String> string = allocate(left.size() + right.size());
    copy_bytes(copy_bytes(string->mutable_data(), left), right);
    return string;
}

Rc<String> String::from_int(int64_t number) {
    char digits[longest_int];
    return make({digits, std::to_chars(digits, digits + longest_int, number).ptr});
}

void String::resize(String*& string, size_t size) {
    if (string->is_shared() || size > string->capacity()) {
        const size_t kept = std::min(size, string->size());
        // Only a string that is growing for the second time is likely to grow again.
        const size_t room = string->is_shared() ? size : std::max(size, std::min(kept + kept / 2, max_size));
        if (!string->is_shared() && string->size_class == heap::large_class) {
            string = static_cast<String*>(heap::resize_large(string, room + overhead));
        } else {
            String* grown = allocate(room).leak();
            copy_bytes(grown->mutable_data(), {string->data(), kept});
            release(std::exchange(string, grown));
        }
    }
    string->flags = 0;
    string->hash_ = 0;
    string->truncate(size);
}

void String::append(String*& string, std::string_view tail) {
    const size_t old_size = string->size();
    const size_t size = old_size + tail.size();
    if (!string->is_shared() && size <= string->capacity()) [[likely]] {
        string->flags = 0;
        string->hash_ = 0;
        copy_bytes(string->mutable_data() + old_size, tail);
        return string->truncate(size);
    }
    const bool appends_itself = tail.data() == string->data();
    resize(string, size);
    copy_bytes(string->mutable_data() + old_size,
               appends_itself ? std::string_view(string->data(), tail.size()) : tail);
}

String* append_text(String* head, const String* tail) {
    const size_t old_size = head->size(), size = old_size + tail->size();
    if (head->is_shared() || head->size_class == heap::large_class || tail->size() > ShortText::longest ||
        sizeof(String) + old_size + sizeof(ShortText) > heap::size_of_class(head->size_class)) {
        String::append(head, tail->view());
        return head;
    }
    ShortText::of(tail).store(head->mutable_data() + old_size);
    [[clang::always_inline]] String::resize(head, size);
    return head;
}

String* find_interned(std::string_view text) {
    if (text.size() <= 1) return text.empty() ? String::empty() : String::of_byte(static_cast<unsigned char>(text[0]));
    return interned_strings.place_of(text, interning_hash(text)).string;
}

void prepare_to_intern(uint32_t hash) { interned_strings.prefetch(hash); }

String* intern(std::string_view text) { return intern(text, interning_hash(text)); }

String* intern(std::string_view text, uint32_t hash) {
    if (text.size() <= 1) return find_interned(text);
    InternTable::Entry& place = interned_strings.place_of(text, hash);
    if (!place.hash) {
        auto* string = static_cast<String*>(allocate_permanent(text.size() + overhead));
        string->start_life(Tag::String, heap::permanent_class);
        string->flags = String::interned;
        string->hash_ = hash_bytes(text);
        string->size_ = static_cast<uint32_t>(text.size());
        copy_bytes(string->mutable_data(), text);
        place = {hash, string};
        interned_strings.count_addition();
    }
    return place.string;
}

void StringBuilder::append_int(int64_t number) {
    char* digits = extend(longest_int);
    end_ = std::to_chars(digits, digits + longest_int, number).ptr;
}

void StringBuilder::grow(size_t extra) {
    const size_t used = size();
    if (extra > String::max_size - used) reserve_memory(SIZE_MAX);
    const size_t room = std::min(std::max({used + extra, 2 * used, 96 - overhead}), String::max_size);
    if (room > heap::largest_small_size) reserve_memory(room - used);
    if (string_) {
        string_->truncate(used);
        String::resize(string_, room);
    } else {
        string_ = String::allocate(room).leak();
    }
    end_ = string_->mutable_data() + used;
    limit_ = string_->mutable_data() + room;
}

Rc<String> StringBuilder::finish() {
    const std::string_view text = view();
    const auto unused = static_cast<size_t>(limit_ - end_);
    auto buffer = Rc<String>::adopt(std::exchange(string_, nullptr));
    end_ = limit_ = nullptr;
    if (text.size() <= 1 || unused > text.size() + 32) return String::make(text);
    buffer->truncate(text.size());
    return buffer;
}

} // namespace zou
