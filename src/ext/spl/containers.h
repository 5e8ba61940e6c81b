// What SPL's data structures share: their memory, their dumps and their serialised forms.
#pragma once

#include "ext/native_state.h"

namespace zou::spl {

/// Puts a standard container in the request's heap, where `memory_limit` counts it.
template <class T> struct HeapAllocator {
    using value_type = T;

    HeapAllocator() = default;
    template <class U> HeapAllocator(const HeapAllocator<U>&) {}
    T* allocate(size_t count) { return static_cast<T*>(heap::allocate(count * sizeof(T))); }
    void deallocate(T* items, size_t count) { heap::free(items, count * sizeof(T)); }
    bool operator==(const HeapAllocator&) const = default;
};

/// Whether a subclass has its own idea of any method of Iterator.
bool overrides_iteration(const Class* klass);

/// Adds to a dump what looks like a private property of `owner`.
void add_private(ArrayRc& info, std::string_view owner, std::string_view name, Owned value);
/// The object's properties, then `fields` as if they were private properties of `owner`.
ArrayRc debug_info(Object* object, std::string_view owner,
                   std::initializer_list<std::pair<std::string_view, Value>> fields);

ArrayRc list_of(std::initializer_list<Value> values);
/// The properties as `__serialize` gives them, and the way back.
ArrayRc saved_members(Object* object);
void restore_members(Object* object, const Array* members);

/// Checks the data of `__unserialize`: a list that starts with values of these tags. `Tag::Undef` stands for any.
bool starts_with_fields(const Array* data, std::initializer_list<Tag> tags);
[[noreturn]] void throw_ill_typed_data();

/// Reads the text that a container's `Serializable::serialize` wrote. Each step throws if the text is malformed.
class SerializedReader {
public:
    explicit SerializedReader(std::string_view text) : text_(text) {}

    bool at(char next) const { return at_ < text_.size() && text_[at_] == next; }
    bool at_end() const { return at_ == text_.size(); }
    bool accept(char next) { return at(next) && ++at_; }
    void expect(std::string_view bytes);
    /// The next value, which must have that tag unless it is `Tag::Undef`.
    Owned value(Tag tag = Tag::Undef);
    [[noreturn]] void fail() const;

private:
    std::string_view text_;
    size_t at_ = 0;
};

} // namespace zou::spl
