// Turning rows into values, in each of the fetch modes.
#include "ext/native_state.h"
#include "ext/pdo/statement.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou::pdo {

namespace {

constexpr int64_t class_flags = fetch_class_from_column | fetch_properties_late | fetch_serialized;

void check_mode(int64_t mode, uint32_t number, bool is_for_all) {
    const int64_t plain = mode & 15;
    if (plain > fetch_pair || (mode & ~(15 | class_flags | fetch_grouped | fetch_unique)))
        throw_argument_error(number, "must be a bitmask of PDO::FETCH_* constants");
    if ((mode & class_flags) && plain != fetch_class)
        throw_argument_error(number, "cannot use PDO::FETCH_CLASSTYPE, PDO::FETCH_PROPS_LATE, or PDO::FETCH_SERIALIZE "
                                     "fetch flags with a fetch mode other than PDO::FETCH_CLASS");
    if (mode & fetch_serialized) function_deprecated("The PDO::FETCH_SERIALIZE mode is deprecated");
    if (plain == fetch_function && !is_for_all)
        throw_argument_error(number, "PDO::FETCH_FUNC can only be used with PDOStatement::fetchAll()");
    if (is_for_all && (plain == fetch_lazy || plain == fetch_into))
        throw_argument_error(number, "PDO::FETCH_{} cannot be used with PDOStatement::fetchAll()",
                             plain == fetch_lazy ? "LAZY" : "INTO");
}

/// The arguments that follow a mode, which is argument `number`.
struct ModeArguments {
    Arguments values;
    uint32_t number;

    void expect(size_t least, size_t most, const char* noun = "arguments") const {
        if (values.size() >= least && values.size() <= most) return;
        throw_as("ArgumentCountError", "{}() expects {} {} {} for the fetch mode provided, {} given",
                 request.frame->function->qualified_name(),
                 least == most           ? "exactly"
                 : values.size() < least ? "at least"
                                         : "at most",
                 number + (values.size() < least ? least : most), noun, number + values.size());
    }

    Value typed(uint32_t index, Tag tag, const char* type) const {
        if (values[index].tag != tag) throw_argument_type_error(number + 1 + index, type, values[index]);
        return values[index];
    }

    int64_t column() const {
        if (typed(0, Tag::Int, "int").as_int() < 0)
            throw_argument_error(number + 1, "must be greater than or equal to 0");
        return values[0].as_int();
    }

    void read_class(Fetching& fetching) const {
        fetching.klass = find_or_autoload_class(typed(0, Tag::String, "string").as_string()->view());
        if (!fetching.klass) throw_argument_as("TypeError", number + 1, "must be a valid class");
        fetching.arguments =
            values.size() > 1 && !values[1].is_null() ? typed(1, Tag::Array, "?array").as_array() : nullptr;
        if (fetching.arguments && !fetching.arguments->is_empty() && !fetching.klass->magic.constructor)
            throw_argument_error(
                number + 2, "must be empty when class provided in argument #{} ($class) does not have a constructor",
                number + 1);
    }
};

Owned for_bound_variable(Owned value, ParameterType type) {
    if (value.is_null() || type == null_type) return {};
    if (type == int_type) return to_int(value);
    if (type == bool_type) return to_bool(value);
    if (type == lob_type) return value.is_string() ? to_stream(value.as_string()) : value;
    return type == string_type ? Owned(to_string(value)) : value;
}

/// False at the end, and after a failure.
bool advance(Statement& self, int64_t orientation = 0, int64_t offset = 0) {
    const std::optional<bool> has_row = self.has_run ? self.cursor->move(orientation, offset) : false;
    if (has_row != true) return !has_row && self.handle().report(self.status);
    for (size_t i = 0; i < self.bound_columns.size(); ++i) {
        Parameter bound = self.bound_columns[i];
        if (bound.position >= 0)
            assign(bound.value,
                   for_bound_variable(self.column(bound.position, bound.plain_type()), bound.plain_type()));
    }
    return true;
}

/// Makes a value of the current row, from its column `first` on.
class Row {
public:
    Row(Statement& statement, const Fetching& fetching, size_t first)
        : statement_(statement), fetching_(fetching), first_(first) {}

    /// Undef after a warning.
    Owned value() {
        switch (fetching_.plain_mode()) {
        case fetch_lazy: return make_lazy_row(Object::of_native(statement_));
        case fetch_by_name: return by_name();
        case fetch_by_number: return by_number();
        case fetch_object: return to_object(by_name());
        case fetch_bound: return true;
        case fetch_column: return statement_.column(fetching_.column);
        case fetch_class: return new_object();
        case fetch_into: return fetching_.target ? fill(fetching_.target) : refuse("No fetch-into object specified.");
        case fetch_function:
            return fetching_.function ? call_with_array(fetching_.function, by_number())
                                      : refuse("No fetch function specified");
        case fetch_named: return with_repeated_names();
        case fetch_pair: return pair();
        default: return by_both();
        }
    }

private:
    size_t count() const { return statement_.names.size() - first_; }
    Owned refuse(const char* message) { return statement_.report_own("HY000", message), Value::undef(); }

    /// Reads the names by their index, since PHP code may run the statement again.
    template <class Visit> void for_each_column(Visit visit) {
        for (size_t index = first_; index < statement_.names.size(); ++index)
            visit(Rc(statement_.names[index]), statement_.column(static_cast<int64_t>(index)));
    }

    ArrayRc by_number() {
        ArrayRc row = ArrayRc::list(count());
        for_each_column([&](String*, Owned value) { row.append(std::move(value)); });
        return row;
    }

    ArrayRc by_name() {
        const bool is_record = statement_.shape && first_ == 0;
        ArrayRc row = is_record ? ArrayRc::record(statement_.shape) : ArrayRc::map(count());
        for_each_column([&](String* name, Owned value) {
            is_record ? row.fill(std::move(value)) : row.set(name, std::move(value));
        });
        return row;
    }

    ArrayRc by_both() {
        ArrayRc row = ArrayRc::map(2 * count());
        size_t index = first_;
        for_each_column([&](String* name, Owned value) {
            row.set(name, value);
            if (!row->contains(index)) row.set(index, std::move(value));
            ++index;
        });
        return row;
    }

    ArrayRc with_repeated_names() {
        ArrayRc row;
        for_each_column([&](String* name, Owned value) {
            if (!row->contains(name)) return row.set(name, std::move(value));
            Value& cell = row.cell(name);
            if (!cell.is_array()) replace(cell, to_array_of_one(cell));
            ArrayRc::in(cell).append(std::move(value));
        });
        return row;
    }

    Owned pair() {
        if (statement_.names.size() != 2)
            return refuse("PDO::FETCH_KEY_PAIR fetch mode requires the result set to contain exactly 2 columns.");
        ArrayRc row;
        row.set(to_string(statement_.column(0)), statement_.column(1));
        return row;
    }

    Owned fill(Rc<Object> object) {
        for_each_column([&](String* name, Owned value) { write_property(object, name, value, object->klass, false); });
        return object;
    }

    Owned new_object() {
        Class* klass = fetching_.klass;
        if (fetching_.mode & fetch_class_from_column) {
            klass = find_or_autoload_class(to_string(statement_.column(static_cast<int64_t>(first_++)))->view());
            if (!klass) klass = builtin_class<"stdClass">();
        }
        if (!klass) return refuse("No fetch class specified");
        const Rc<Object> object = instantiate(klass);
        const auto construct = [&] {
            if (Function* constructor = klass->magic.constructor)
                call_with_array(bind_method(constructor, constructor->name, object.get()),
                                fetching_.arguments ? fetching_.arguments.get() : Array::empty());
        };
        if (fetching_.mode & fetch_properties_late) construct();
        if (fetching_.mode & fetch_serialized) {
            if (!klass->is_a(builtin_class<"Serializable">())) return refuse("cannot unserialize class");
            call_named(object, "unserialize"_s, statement_.column(static_cast<int64_t>(first_++)));
        }
        fill(object);
        if (!(fetching_.mode & (fetch_properties_late | fetch_serialized))) construct();
        return object;
    }

    Statement& statement_;
    const Fetching& fetching_;
    size_t first_;
};

/// Undef at the end, and after a failure.
Owned next_row(Statement& self, const Fetching& fetching, int64_t orientation = 0, int64_t offset = 0) {
    return advance(self, orientation, offset) ? Row(self, fetching, 0).value() : Owned(Value::undef());
}
Owned or_false(Owned row) { return row.is_undef() ? Owned(false) : std::move(row); }

Fetching fetching_for_all(Statement& self, int64_t mode, ModeArguments arguments) {
    Fetching fetching = self.fetching;
    fetching.mode = (mode & 15) == fetch_default ? mode | fetching.mode : mode;
    if (arguments.values.size() > 2)
        throw_as("ArgumentCountError", "PDOStatement::fetchAll() expects at most 3 arguments, {} given",
                 arguments.values.size() + 1);
    if ((mode & 15) == fetch_class) {
        fetching.klass = builtin_class<"stdClass">();
        fetching.arguments = nullptr;
        if (!arguments.values.empty()) arguments.read_class(fetching);
    } else if ((mode & 15) == fetch_function) {
        if (arguments.values.size() != 1)
            throw_as("ArgumentCountError",
                     "PDOStatement::fetchAll() expects exactly 2 argument for PDO::FETCH_FUNC, {} given",
                     arguments.values.size() + 1);
        if (arguments.values[0].is_null()) throw_argument_as("TypeError", 2, "must be a callable, null given");
        std::string error;
        if (!(fetching.function = resolve_callback(arguments.values[0], &error))) throw_type_error("{}", error);
    } else if ((mode & 15) == fetch_column) {
        arguments.expect(0, 1);
        fetching.column = !arguments.values.empty()               ? arguments.column()
                          : mode & (fetch_grouped | fetch_unique) ? 1
                                                                  : 0;
    } else {
        arguments.expect(0, 0, "argument");
    }
    return fetching;
}

class RowIterator final : public ObjectIterator {
public:
    explicit RowIterator(Object* statement) : statement_(statement) { next(); }

    void rewind() override {}
    bool valid() override { return !row_.is_undef(); }
    Owned current() override { return valid() ? row_ : Owned(); }
    Owned key() override { return valid() ? Value(index_) : Value(); }

    void next() override {
        Statement& self = statement_->native<Statement>();
        row_ = next_row(self, Fetching(self.fetching));
        ++index_;
    }

    void visit_values(ValueVisitor visit) override { visit(statement_), visit(row_); }

private:
    Rc<Object> statement_;
    Owned row_;
    int64_t index_ = -1;
};

} // namespace

Owned to_stream(String* bytes) {
    const Owned stream = call_builtin("fopen", "php://memory"_s, "r+b"_s);
    call_builtin("fwrite", stream, bytes);
    call_builtin("rewind", stream);
    return stream;
}

Owned Statement::column(int64_t index, ParameterType wanted) {
    if (index < 0) throw_value_error("Column index must be greater than or equal to 0");
    if (index >= std::ssize(names)) throw_value_error("Invalid column index");
    const Handle& settings = handle();
    Owned value = cursor->column_as(static_cast<int>(index), settings.stringifies ? string_type : wanted);
    if (settings.stringifies && value.is_bool()) value = int64_t{value.is_true()};
    if (settings.null_handling == empty_to_null && value.is_string() && value.as_string()->size() == 0) return {};
    if (value.is_null()) return settings.null_handling == null_to_empty ? Owned(String::empty()) : Owned();
    return settings.stringifies && !value.is_string() ? Owned(to_string(value)) : std::move(value);
}

void set_fetch_mode(Statement& self, int64_t mode, Arguments values, uint32_t number) {
    check_mode(mode, number, false);
    const ModeArguments arguments{values, number};
    Fetching fetching{.mode = mode == fetch_default ? self.handle().fetch_mode : mode};
    const int64_t plain = mode & 15;
    const bool names_class = plain == fetch_class && !(mode & fetch_class_from_column);
    const size_t least = names_class || plain == fetch_column || plain == fetch_into;
    arguments.expect(least, least + names_class);
    if (names_class) arguments.read_class(fetching);
    if (plain == fetch_column) fetching.column = arguments.column();
    if (plain == fetch_into) fetching.target = arguments.typed(0, Tag::Object, "object").as_object();
    std::swap(self.fetching, fetching);
}

Owned fetch(Statement& self, int64_t mode, int64_t orientation, int64_t offset) {
    self.start_call();
    check_mode(mode, 1, false);
    Fetching fetching = self.fetching;
    if (mode != fetch_default) fetching.mode = mode;
    return or_false(next_row(self, fetching, orientation, offset));
}

ArrayRc fetch_all(Statement& self, int64_t mode, Arguments arguments) {
    self.start_call();
    check_mode(mode, 1, true);
    const Fetching fetching = fetching_for_all(self, mode, {arguments, 1});
    const bool has_keys = fetching.mode & (fetch_grouped | fetch_unique);
    ArrayRc rows;
    while (advance(self)) {
        const Rc<String> key = has_keys ? to_string(self.column(0)) : nullptr;
        Owned row = Row(self, fetching, has_keys).value();
        if (row.is_undef()) break;
        if (fetching.plain_mode() == fetch_pair) {
            rows.set(row.as_array()->key_at(0), row.as_array()->value_at(0));
        } else if (!has_keys || (fetching.mode & fetch_unique)) {
            has_keys ? rows.set(key, std::move(row)) : void(rows.append(std::move(row)));
        } else {
            Value& group = rows.cell(key);
            if (group.is_null()) replace(group, ArrayRc());
            ArrayRc::in(group).append(std::move(row));
        }
    }
    return rows;
}

Owned fetch_one_column(Statement& self, int64_t column) {
    self.start_call();
    return or_false(next_row(self, {.mode = fetch_column, .column = column}));
}

Owned fetch_as_object(Statement& self, String* class_name, Array* arguments) {
    self.start_call();
    Class* klass = class_name ? find_or_autoload_class(class_name->view()) : builtin_class<"stdClass">();
    if (!klass) throw_argument_as("TypeError", 1, "must be a valid class name, {} given", class_name->view());
    if (!arguments->is_empty() && !klass->magic.constructor)
        throw_argument_error(2,
                             "must be empty when class provided in argument #1 ($class) does not have a constructor");
    return or_false(next_row(self, {.mode = fetch_class, .klass = klass, .arguments = arguments}));
}

std::unique_ptr<ObjectIterator> iterate_rows(Object* statement) {
    statement->native<Statement>().require();
    return std::make_unique<RowIterator>(statement);
}

} // namespace zou::pdo
