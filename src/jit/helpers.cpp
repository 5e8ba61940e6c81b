#include "jit/helpers.h"

#include "jit/layout.h"
#include "runtime/conversions.h"
#include "runtime/name_lookup.h"
#include "runtime/operators.h"
#include "runtime/property_lookup.h"
#include "value/numbers.h"
#include "vm/calls.h"
#include "vm/member_cache.h"
#include "vm/strings.h"
#include "vm/unwind.h"
#include "vm/variable_table.h"

namespace zou::jit::helpers {

constinit Value missing = Value::undef();

namespace {

ZOU_INLINE Value* or_missing(Value* cell) { return cell ? cell : &missing; }

ZOU_INLINE Value* find(const Array* array, Key key) {
    static constinit Value copy;
    if (array->is_packed()) [[unlikely]]
        return &(copy = array->find(key));
    return or_missing(Layout::find_cell(array, key));
}

ZOU_INLINE Value replace_below(Tag refused, Value* container, Value value, int64_t index) {
    ArrayRc& array = ArrayRc::in(*container);
    if (!array->is_map()) {
        if (array->find(index).tag >= refused) return Value::undef();
        return array.exchange(index, Owned::adopt(value)).leak();
    }
    Value& cell = array.cell(index);
    const Value old(cell.tag, cell.bits);
    if (old.tag >= refused) return Value::undef();
    cell = value;
    return old;
}

template <class Step> ZOU_INLINE Generator* on_behalf_of(Frame* frame, Step step) {
    request.frame = frame;
    try {
        return &step();
    } catch (Unwind) {
        return nullptr;
    }
}

} // namespace

Value* find_by_int(const Array* array, int64_t index) noexcept { return find(array, index); }
Value* find_by_string(const Array* array, String* key) noexcept { return find(array, key); }
Value* find_by_name(const Array* array, String* key) noexcept {
    return or_missing(Layout::find_cell(array, Key::verbatim(key)));
}
int64_t seek(const Array* array, int64_t position) noexcept {
    return array->seek(static_cast<Array::Position>(position));
}

Value* cell_by_int(Value* container, int64_t index) noexcept { return &ArrayRc::in(*container).cell(index); }
Value* cell_by_string(Value* container, String* key) noexcept { return &ArrayRc::in(*container).cell(key); }
Value* existing_by_int(Value* container, int64_t index) noexcept {
    return or_missing(ArrayRc::in(*container).existing_cell(index));
}
Value* existing_by_string(Value* container, String* key) noexcept {
    return or_missing(ArrayRc::in(*container).existing_cell(key));
}
int64_t remove_by_int(Value* container, int64_t index) noexcept { return ArrayRc::in(*container).remove(index); }
int64_t remove_by_string(Value* container, String* key) noexcept { return ArrayRc::in(*container).remove(key); }
Value* append(Value* container) noexcept { return or_missing(ArrayRc::in(*container).append_cell()); }

Value append_value(Value* container, uint64_t bits, Tag tag) noexcept {
    ArrayRc& array = ArrayRc::in(*container);
    if (array->is_map() && array->next_index() == INT64_MAX && array->contains(INT64_MAX)) return Value::undef();
    array.append(Owned::adopt({tag, bits}));
    return Value::null();
}
Value replace_any(Value* container, uint64_t bits, Tag tag, int64_t index) noexcept {
    return replace_below(Tag::Reference, container, {tag, bits}, index);
}
Value replace_uncounted(Value* container, uint64_t bits, Tag tag, int64_t index) noexcept {
    return replace_below(Tag::String, container, {tag, bits}, index);
}

Value* add_by_string(Value* container, String* key) noexcept { return &ArrayRc::in(*container).add(key); }

Array* new_list(int64_t capacity) noexcept { return ArrayRc::list(static_cast<size_t>(capacity)).leak(); }
Array* new_map(int64_t capacity) noexcept { return ArrayRc::map(static_cast<size_t>(capacity)).leak(); }
Array* new_record(const Array* shape) noexcept { return ArrayRc::record(shape).leak(); }

int64_t is_plain_list(const Array* array) noexcept {
    return array->size() <= most_unchecked_arguments && zou::is_plain_list(array);
}

int64_t spread_arguments(Frame* callee) noexcept {
    const Owned collected = Owned::adopt(callee->slots()[0]);
    return place_collected_arguments(callee, collected.as_array());
}

Array* unite(Array* left, Array* right) noexcept {
    return binary_operation(Opcode::ADD, left, right).leak().as_array();
}

Value peek_at_property(Object* object, String* name, const Class* scope) noexcept {
    return zou::peek_at_property(object, name, scope).value_or(Value::indirect(nullptr));
}

Function* function_by_name(const String* name) noexcept { return function_named(name); }
int64_t is_constant_defined(const String* name) noexcept { return constant_named(name) != nullptr; }

Reference* make_reference(Value* cell) noexcept { return Reference::wrap(*cell); }
Object* new_closure(Function* function, Context context) noexcept { return make_closure(function, context).leak(); }
int64_t is_numeric_string(const String* text) noexcept { return parse_numeric_prefix(text->view()).is_numeric(); }
int64_t int_in_string(const String* text) noexcept {
    constexpr size_t longest_int = 20;
    if (text->size() > longest_int) return INT64_MIN;
    const NumericPrefix parsed = parse_numeric_prefix(text->view());
    return parsed.is_numeric() && parsed.number.is_int() ? parsed.number.as_int() : INT64_MIN;
}

String* int_to_string(int64_t number) noexcept { return String::from_int(number).leak(); }

String* join_parts(Value* parts, int64_t count, Frame* frame) noexcept {
    request.frame = frame;
    return join_rope(parts, static_cast<uint32_t>(count));
}

int64_t strings_equal(const String* a, const String* b) noexcept { return a->equals(b); }
int64_t strings_equal_loosely(const String* a, const String* b) noexcept { return strings_loosely_equal(a, b); }
int64_t order_strings(const String* a, const String* b) noexcept { return compare_strings_loosely(a, b); }
int64_t is_true(uint64_t bits, Tag tag) noexcept { return to_bool(Value(tag, bits)); }
int64_t is_instance(const Object* object, const Class* klass) noexcept { return object->klass->is_a(klass); }
int64_t type_accepts(const Type* type, const Object* object) noexcept { return accepts_object(*type, object); }

int64_t look_up_case(const Array* table, String* subject) noexcept {
    const Value target = table->find(Key::verbatim(subject));
    return target.is_undef() ? -1 : target.as_int();
}

Reference* global_reference(String* name, Value*** found) noexcept {
    return make_reference(*(*found = global_variable_table().location_of(name)));
}

Generator* step_generator(Generator* generator, Frame* frame, int64_t advances) noexcept {
    return generator->try_step(frame, advances != 0);
}

Generator* send_to_generator(Generator* generator, Frame* frame) noexcept {
    return on_behalf_of(frame, [=]() -> Generator& { return generator->send(frame->slots()[0]); });
}

Generator* settle_generator(Generator* generator, Frame* frame) noexcept {
    return on_behalf_of(frame, [=]() -> Generator& { return generator->settle(); });
}

void finish_generator(Frame* frame, uint64_t bits, Tag tag) noexcept { Generator::of(frame).finish({tag, bits}); }

void leave_frame(Frame* frame) noexcept {
    request.frame = frame;
    frame->at = &leaving_frame;
    release_variables(frame);
}

} // namespace zou::jit::helpers
