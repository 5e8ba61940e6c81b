// SplDoublyLinkedList, SplQueue and SplStack. The elements are in a deque, so that indexing takes constant time.
#include "ext/spl/containers.h"
#include "ext/standard/serialization.h"

#include <deque>

namespace zou::spl {

namespace {

constexpr int64_t mode_delete = 1, mode_lifo = 2, mode_is_frozen = 4;

struct List;

/// A place in an iteration. It follows its element as others come and go.
struct Cursor {
    static constexpr int64_t nowhere = -1;

    int64_t index = nowhere;
    int64_t key = 0;
    bool lost_element = false; ///< Its element was removed: it is still valid, but leads nowhere.
    Cursor* next_of_list = nullptr;

    bool is_valid() const { return index != nowhere || lost_element; }
    void rewind(const List& list, int64_t mode);
    void step(List& list, int64_t mode);
    Value current(const List& list) const;
};

struct List {
    std::deque<Owned, HeapAllocator<Owned>> items;
    int64_t mode = 0;
    Cursor cursor; ///< The object's own, followed by those of the loops over it.

    Object* object() { return Object::of_native(*this); }
    int64_t size() const { return std::ssize(items); }

    void visit(ValueVisitor visitor) const {
        for (const Owned& item : items) visitor(item);
    }
    void copy_from(List& original) {
        items = original.items;
        mode = original.mode;
        cursor.index = items.empty() ? Cursor::nowhere : 0;
    }

    void insert(int64_t index, Value value) {
        items.emplace(items.begin() + index, value);
        for (Cursor* each = &cursor; each; each = each->next_of_list) each->index += each->index >= index;
    }

    Owned remove(int64_t index) {
        Owned removed = std::move(items[static_cast<size_t>(index)]);
        items.erase(items.begin() + index);
        for (Cursor* each = &cursor; each; each = each->next_of_list) {
            each->lost_element = each->lost_element || each->index == index;
            each->index = each->index == index ? Cursor::nowhere : each->index - (each->index > index);
        }
        return removed;
    }

    /// Offsets count from the end in LIFO mode.
    int64_t index_of(int64_t offset) const { return mode & mode_lifo ? size() - 1 - offset : offset; }
};

void Cursor::rewind(const List& list, int64_t mode) {
    key = mode & mode_lifo ? list.size() - 1 : 0;
    index = list.items.empty() ? nowhere : key;
    lost_element = false;
}

void Cursor::step(List& list, int64_t mode) {
    if (!is_valid()) return;
    const bool backwards = mode & mode_lifo;
    if (!std::exchange(lost_element, false)) index += backwards ? -1 : 1;
    if (index == list.size()) index = nowhere;
    key += backwards ? -1 : !(mode & mode_delete);
    if ((mode & mode_delete) && !list.items.empty()) list.remove(backwards ? list.size() - 1 : 0);
}

Value Cursor::current(const List& list) const {
    return index == nowhere ? Value() : list.items[static_cast<size_t>(index)].deref();
}

class ListIterator final : public ObjectIterator {
public:
    explicit ListIterator(Object* object) : object_(object) {
        cursor_.next_of_list = std::exchange(list().cursor.next_of_list, &cursor_);
    }
    ~ListIterator() override {
        for (Cursor* each = &list().cursor; each; each = each->next_of_list)
            if (each->next_of_list == &cursor_) each->next_of_list = cursor_.next_of_list;
    }

    void rewind() override { cursor_.rewind(list(), list().mode); }
    bool valid() override { return cursor_.is_valid(); }
    Owned current() override { return cursor_.current(list()); }
    Owned key() override { return cursor_.key; }
    void next() override { cursor_.step(list(), list().mode); }
    void visit_values(ValueVisitor visit) override { visit(object_); }

private:
    List& list() const { return object_->native<List>(); }

    Rc<Object> object_;
    Cursor cursor_;
};

std::unique_ptr<ObjectIterator> iterate(Object* object, bool by_reference) {
    if (overrides_iteration(object->klass)) return nullptr;
    if (by_reference) throw_as("RuntimeException", "An iterator cannot be used with foreach by reference");
    return std::make_unique<ListIterator>(object);
}

List& non_empty(List& self, std::string_view action) {
    if (self.items.empty()) throw_as("RuntimeException", "Can't {} an empty datastructure", action);
    return self;
}

int64_t offset_argument(Value given) {
    Owned offset = given;
    if (!offset.is_null() && !Type{type_mask::integer}.coerce(offset, false))
        throw_argument_type_error(1, "int", given);
    return offset.is_int() ? offset.as_int() : 0;
}

int64_t checked_index(const List& self, int64_t offset) {
    if (offset < 0 || offset >= self.size()) throw_argument_as("OutOfRangeException", 1, "is out of range");
    return self.index_of(offset);
}

void push(List& self, Value value) { self.items.emplace_back(value); }
void unshift(List& self, Value value) { self.insert(0, value); }
void add(List& self, int64_t offset, Value value) {
    self.insert(offset == self.size() ? offset : checked_index(self, offset), value);
}
Owned pop(List& self) { return non_empty(self, "pop from").remove(self.size() - 1); }
Owned shift(List& self) { return non_empty(self, "shift from").remove(0); }
Value top(List& self) { return non_empty(self, "peek at").items.back(); }
Value bottom(List& self) { return non_empty(self, "peek at").items.front(); }
int64_t count(List& self) { return self.size(); }
bool is_empty(List& self) { return self.items.empty(); }
int64_t get_mode(List& self) { return self.mode; }

int64_t set_mode(List& self, int64_t mode) {
    if ((self.mode & mode_is_frozen) && ((self.mode ^ mode) & mode_lifo))
        throw_as("RuntimeException", "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen");
    return self.mode = (mode & (mode_lifo | mode_delete)) | (self.mode & mode_is_frozen);
}

Owned& item_at(List& self, Value offset) {
    return self.items[static_cast<size_t>(checked_index(self, offset_argument(offset)))];
}

bool offset_exists(List& self, Value given) {
    const int64_t offset = offset_argument(given);
    return offset >= 0 && offset < self.size();
}

Value offset_get(List& self, Value offset) { return item_at(self, offset); }

void offset_set(List& self, Value offset, Value value) {
    if (offset.is_null()) return push(self, value);
    item_at(self, offset) = value;
}

void offset_unset(List& self, Value offset) {
    const bool had_lost_element = self.cursor.lost_element;
    const Owned removed = self.remove(checked_index(self, offset_argument(offset)));
    self.cursor.lost_element = had_lost_element;
}

void rewind(List& self) { self.cursor.rewind(self, self.mode); }
Value current(List& self) { return self.cursor.current(self); }
int64_t key(List& self) { return self.cursor.key; }
void previous(List& self) { self.cursor.step(self, self.mode ^ mode_lifo); }
void next(List& self) { self.cursor.step(self, self.mode); }
bool valid(List& self) { return self.cursor.is_valid(); }

ArrayRc to_array(List& self) {
    ArrayRc array = ArrayRc::list(self.items.size());
    for (const Owned& item : self.items) array.append(item);
    return array;
}

ArrayRc debug_view(List& self) {
    return debug_info(self.object(), "SplDoublyLinkedList", {{"flags", self.mode}, {"dllist", to_array(self).get()}});
}

Rc<String> serialize(List& self) {
    StringBuilder out;
    serialize_together([&] {
        out += serialize_value(self.mode)->view();
        for (const ArrayRc items = to_array(self); const auto [index, item] : *items)
            (out += ':') += serialize_value(item)->view();
    });
    return out.finish();
}

void read_parts(List& self, std::string_view text) {
    if (text.empty()) return;
    while (!self.items.empty()) pop(self);
    SerializedReader reader(text);
    self.mode = reader.value(Tag::Int).as_int();
    while (reader.accept(':')) push(self, reader.value());
    if (!reader.at_end()) reader.fail();
}

void unserialize(List& self, std::string_view text) {
    unserialize_together([&] { read_parts(self, text); });
}

ArrayRc to_data(List& self) { return list_of({self.mode, to_array(self).get(), saved_members(self.object()).get()}); }

void from_data(List& self, Array* data) {
    if (!starts_with_fields(data, {Tag::Int, Tag::Array, Tag::Array})) throw_ill_typed_data();
    self.mode = data->get(0).as_int();
    for (const auto [index, item] : *data->get(1).as_array()) push(self, item.deref());
    restore_members(self.object(), data->get(2).as_array());
}

template <int64_t mode>
constexpr ObjectHandlers handlers = []() consteval {
    ObjectHandlers result = handlers_for<List>({.iterate = iterate});
    result.construct_state = [](Object* object) { new (&object->native<List>()) List{.mode = mode}; };
    return result;
}();

constexpr BuiltinFunction list_methods[] = {
    method<add>("add(int $index, mixed $value): tentative void"),
    method<pop>("pop(): tentative mixed"),
    method<shift>("shift(): tentative mixed"),
    method<push>("push(mixed $value): tentative void"),
    method<unshift>("unshift(mixed $value): tentative void"),
    method<top>("top(): tentative mixed"),
    method<bottom>("bottom(): tentative mixed"),
    method<debug_view>("__debugInfo(): tentative array"),
    method<count>("count(): tentative int"),
    method<is_empty>("isEmpty(): tentative bool"),
    method<set_mode>("setIteratorMode(int $mode): tentative int"),
    method<get_mode>("getIteratorMode(): tentative int"),
    method<offset_exists>("offsetExists($index): tentative bool"),
    method<offset_get>("offsetGet($index): tentative mixed"),
    method<offset_set>("offsetSet($index, mixed $value): tentative void"),
    method<offset_unset>("offsetUnset($index): tentative void"),
    method<rewind>("rewind(): tentative void"),
    method<current>("current(): tentative mixed"),
    method<key>("key(): tentative int"),
    method<previous>("prev(): tentative void"),
    method<next>("next(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<unserialize>("unserialize(string $data): tentative void"),
    method<serialize>("serialize(): tentative string"),
    method<to_data>("__serialize(): tentative array"),
    method<from_data>("__unserialize(array $data): tentative void"),
};
constexpr BuiltinFunction queue_methods[] = {
    method<push>("enqueue(mixed $value): tentative void"),
    method<shift>("dequeue(): tentative mixed"),
};
constexpr BuiltinConstant constants[] = {constant("IT_MODE_LIFO", mode_lifo), constant("IT_MODE_FIFO", 0),
                                         constant("IT_MODE_DELETE", mode_delete), constant("IT_MODE_KEEP", 0)};
constexpr BuiltinClass classes[] = {
    class_with_state<List>("class SplDoublyLinkedList implements Iterator, Countable, ArrayAccess, Serializable",
                           handlers<0>)
        .with(list_methods)
        .with(constants),
    class_with_state<List>("class SplQueue extends SplDoublyLinkedList", handlers<mode_is_frozen>).with(queue_methods),
    class_with_state<List>("class SplStack extends SplDoublyLinkedList", handlers<mode_is_frozen | mode_lifo>),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
