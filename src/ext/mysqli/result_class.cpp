// The class mysqli_result, and the functions that take one.
#include "ext/core/internal_iterator.h"
#include "ext/mysqli/objects.h"
#include "runtime/conversions.h"

namespace zou::mysqli {

namespace {

using mysql::Result;

constexpr int64_t by_name = 1, by_number = 2, by_both = 3;

struct ResultState {
    std::unique_ptr<Result> rows;
    size_t current_field = 0;

    Stage stage() const { return rows ? Stage::Ready : Stage::Closed; }
};

Result& rows_of(Object* self) {
    const ResultState& state = self->native<ResultState>();
    require_stage(self, state.stage(), Stage::Ready);
    return *state.rows;
}

void construct(ResultState& self, Object* link, int64_t mode) {
    if (mode != store_mode && mode != use_mode)
        throw_argument_error(2, "must be either MYSQLI_STORE_RESULT or MYSQLI_USE_RESULT");
    Connection& connection = connection_of(link);
    self = {connection.take_result(mode == store_mode)};
    reported(self.rows != nullptr, connection.error);
}

void free_result(Object* self) {
    rows_of(self);
    self->native<ResultState>() = {};
}

/// The result at its next row, or null.
Result* advance(Object* self) {
    Result& rows = rows_of(self);
    return reported(rows.advance(), rows.error) ? &rows : nullptr;
}

Owned next_row(Object* self, int64_t mode) {
    Result* rows = advance(self);
    if (!rows) return {};
    return mode == by_name ? rows->row_by_name() : mode == by_number ? rows->row_by_number() : rows->row_by_both();
}

int64_t checked_mode(int64_t mode) {
    if (mode < by_name || mode > by_both)
        throw_argument_error(argument(2), "must be one of MYSQLI_NUM, MYSQLI_ASSOC, or MYSQLI_BOTH");
    return mode;
}

size_t checked_offset(int64_t offset) {
    if (offset < 0) throw_argument_error(argument(2), "must be greater than or equal to 0");
    return static_cast<size_t>(offset);
}

size_t checked_column(Object* self, int64_t index) {
    if (checked_offset(index) >= rows_of(self).columns().size())
        throw_argument_error(argument(2), "must be less than the number of fields for this result set");
    return static_cast<size_t>(index);
}

template <int64_t mode> Owned fetch_as(Object* self) { return next_row(self, mode); }
Owned fetch_array(Object* self, int64_t mode) { return next_row(self, checked_mode(mode)); }

ArrayRc fetch_all(Object* self, int64_t mode) {
    ArrayRc all;
    for (Owned row; !(row = fetch_array(self, mode)).is_null();) all.append(row);
    return all;
}

Owned fetch_column(Object* self, int64_t index) {
    const size_t column = checked_column(self, index);
    const Result* rows = advance(self);
    return rows ? rows->value_of(column) : Owned(false);
}

Class* class_of_rows(std::string_view name) {
    if (name == "stdClass") return builtin_class<"stdClass">();
    Class* klass = find_or_autoload_class(name);
    if (!klass) throw_argument_as("TypeError", argument(2), "must be a valid class name, {} given", name);
    if (!klass->is_instantiable) throw_error("Class {} cannot be instantiated", klass->display_name());
    return klass;
}

Owned fetch_object(Object* self, std::string_view class_name, Array* arguments) {
    Class* klass = class_of_rows(class_name);
    Function* constructor = klass->magic.constructor;
    if (!constructor && !arguments->is_empty()) {
        throw_argument_error(argument(3), "must be empty when the specified class ({}) does not have a constructor",
                             klass->display_name());
    }
    const Owned row = next_row(self, by_name);
    if (row.is_null()) return {};
    if (klass == builtin_class<"stdClass">()) return to_object(row);
    const Rc<Object> object = instantiate(klass);
    for (const auto [key, value] : *row.as_array())
        write_property(object, to_string(key.to_value()), value, klass, false);
    if (constructor) call_with_array({constructor, Context(object.get()), object}, arguments);
    return object;
}

bool data_seek(Object* self, int64_t offset) {
    const size_t row = checked_offset(offset);
    Result& rows = rows_of(self);
    if (!rows.is_stored()) {
        throw_error("{}data_seek() cannot be used in MYSQLI_USE_RESULT mode",
                    request.frame->function->scope ? "mysqli_result::" : "mysqli_");
    }
    return row < rows.row_count() && (rows.seek(row), true);
}

Rc<Object> describe(const mysql::Column& column) {
    return object_with({{"name"_s, column.name},
                        {"orgname"_s, String::make(column.original_name)},
                        {"table"_s, String::make(column.table)},
                        {"orgtable"_s, String::make(column.original_table)},
                        {"def"_s, String::empty()},
                        {"db"_s, String::make(column.database)},
                        {"catalog"_s, String::make(column.catalog)},
                        {"max_length"_s, 0},
                        {"length"_s, column.length},
                        {"charsetnr"_s, column.charset},
                        {"flags"_s, column.flags},
                        {"type"_s, static_cast<int>(column.type)},
                        {"decimals"_s, column.decimals}});
}

Rc<Object> fetch_field(Object* self) {
    const std::vector<mysql::Column>& columns = rows_of(self).columns();
    size_t& current = self->native<ResultState>().current_field;
    return current < columns.size() ? describe(columns[current++]) : nullptr;
}

Rc<Object> fetch_field_direct(Object* self, int64_t index) {
    return describe(rows_of(self).columns()[checked_column(self, index)]);
}

ArrayRc fetch_fields(Object* self) {
    ArrayRc all;
    for (const mysql::Column& column : rows_of(self).columns()) all.append(describe(column));
    return all;
}

bool field_seek(Object* self, int64_t index) {
    return self->native<ResultState>().current_field = checked_column(self, index), true;
}
int64_t current_field(Object* self) {
    return rows_of(self), static_cast<int64_t>(self->native<ResultState>().current_field);
}
int64_t field_count(Object* self) { return std::ssize(rows_of(self).columns()); }
Owned row_count(Object* self) { return count_value(rows_of(self).row_count()); }
int64_t result_mode(Object* self) { return rows_of(self).is_stored() ? store_mode : use_mode; }

Owned num_rows(Object* self) {
    if (rows_of(self).has_unread_rows()) throw_error("mysqli_num_rows() cannot be used in MYSQLI_USE_RESULT mode");
    return row_count(self);
}

Rc<Array> lengths(Object* self) {
    const Result& rows = rows_of(self);
    if (!rows.has_row()) return nullptr;
    ArrayRc all;
    for (size_t i = 0; i < rows.columns().size(); ++i) all.append(rows.length_of(i));
    return all;
}

Owned lengths_or_null(Object* self) { return rows_of(self).has_row() ? lengths(self) : Owned(); }

class RowIterator final : public ObjectIterator {
public:
    explicit RowIterator(Object* result) : result_(result) {}

    void rewind() override {
        Result& rows = rows_of(result_);
        if (rows.is_stored()) {
            rows.seek(0);
        } else if (!rows.has_unread_rows()) {
            row_ = {};
            return function_warning("Data fetched with MYSQLI_USE_RESULT can be iterated only once");
        }
        index_ = -1;
        next();
    }
    bool valid() override { return !row_.is_null(); }
    Owned current() override { return row_; }
    Owned key() override { return index_; }
    void next() override {
        row_ = next_row(result_, by_name);
        ++index_;
    }
    void visit_values(ValueVisitor visit) override {
        visit(result_);
        visit(row_);
    }

private:
    Rc<Object> result_;
    Owned row_;
    int64_t index_ = -1;
};

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(std::make_unique<RowIterator>(self)); }

std::unique_ptr<ObjectIterator> iterate(Object* self, bool by_reference) {
    if (find_override(self, "getiterator"_s)) return nullptr;
    if (by_reference) throw_error("An iterator cannot be used with foreach by reference");
    return std::make_unique<RowIterator>(self);
}

constexpr BuiltinFunction functions[] = {
    function<data_seek>("mysqli_data_seek(mysqli_result $result, int $offset): bool"),
    function<fetch_all>("mysqli_fetch_all(mysqli_result $result, int $mode = MYSQLI_NUM): array"),
    function<fetch_array>("mysqli_fetch_array(mysqli_result $result, int $mode = MYSQLI_BOTH): array|false|null"),
    function<fetch_as<by_name>>("mysqli_fetch_assoc(mysqli_result $result): array|false|null"),
    function<fetch_column>("mysqli_fetch_column(mysqli_result $result, int $column = 0): string|int|float|false|null"),
    function<fetch_field>("mysqli_fetch_field(mysqli_result $result): object|false"),
    function<fetch_field_direct>("mysqli_fetch_field_direct(mysqli_result $result, int $index): object|false"),
    function<fetch_fields>("mysqli_fetch_fields(mysqli_result $result): array"),
    function<lengths>("mysqli_fetch_lengths(mysqli_result $result): array|false"),
    function<fetch_object>(
        "mysqli_fetch_object(mysqli_result $result, string $class = \"stdClass\", array $constructor_args = "
        "[]): object|false|null"),
    function<fetch_as<by_number>>("mysqli_fetch_row(mysqli_result $result): array|false|null"),
    function<field_seek>("mysqli_field_seek(mysqli_result $result, int $index): true"),
    function<current_field>("mysqli_field_tell(mysqli_result $result): int"),
    function<free_result>("mysqli_free_result(mysqli_result $result): void"),
    function<field_count>("mysqli_num_fields(mysqli_result $result): int"),
    function<num_rows>("mysqli_num_rows(mysqli_result $result): string|int"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(mysqli $mysql, int $result_mode = MYSQLI_STORE_RESULT)"),
    method<data_seek>("data_seek(int $offset): tentative bool"),
    method<fetch_all>("fetch_all(int $mode = MYSQLI_NUM): tentative array"),
    method<fetch_array>("fetch_array(int $mode = MYSQLI_BOTH): tentative array|false|null"),
    method<fetch_as<by_name>>("fetch_assoc(): tentative array|false|null"),
    method<fetch_column>("fetch_column(int $column = 0): string|int|float|false|null"),
    method<fetch_field>("fetch_field(): tentative object|false"),
    method<fetch_field_direct>("fetch_field_direct(int $index): tentative object|false"),
    method<fetch_fields>("fetch_fields(): tentative array"),
    method<fetch_object>(
        "fetch_object(string $class = \"stdClass\", array $constructor_args = []): tentative object|false|null"),
    method<fetch_as<by_number>>("fetch_row(): tentative array|false|null"),
    method<field_seek>("field_seek(int $index): tentative true"),
    method<free_result>("close(): tentative void"),
    method<free_result>("free(): tentative void"),
    method<free_result>("free_result(): tentative void"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr Accessor properties[] = {
    property<ResultState, "virtual int $current_field", current_field>(),
    property<ResultState, "virtual int $field_count", field_count>(),
    property<ResultState, "virtual ?array $lengths", lengths_or_null>(),
    property<ResultState, "virtual string|int $num_rows", row_count>(),
    property<ResultState, "virtual int $type", result_mode>(),
};
constexpr Overloads overloads(handlers_for<ResultState>({.iterate = iterate, .debug_view = debug_view}), properties);
constexpr BuiltinClass classes[] = {
    class_with_state<ResultState>("class mysqli_result implements IteratorAggregate", overloads)
        .with(property_declarations<properties>)
        .with(methods),
};
ZOU_BUILTINS("mysqli", .functions = functions, .classes = classes);

} // namespace

Rc<Object> result_object(std::unique_ptr<Result> rows) {
    if (!rows) return nullptr;
    Rc<Object> object = instantiate(builtin_class<"mysqli_result">());
    object->native<ResultState>().rows = std::move(rows);
    return object;
}

} // namespace zou::mysqli
