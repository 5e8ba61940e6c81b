#include "ext/filter/functions.h"

#include "ext/filter/filters.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/visiting.h"

namespace zou::filter {

namespace {

struct Inputs {
    ArrayRc by_source[static_cast<size_t>(Source::Server) + 1];
};
constexpr RequestLocal<Inputs> inputs;

/// Null after a warning.
const Filter* find_filter(int64_t id) {
    for (const Filter& filter : all_filters()) {
        if (filter.id == id) return &filter;
    }
    return function_warning("Unknown filter with ID {}", id), nullptr;
}

/// A filter with its flags and options.
class Rule {
public:
    /// `given` is the flags, or an array that may have "filter", "flags" and "options".
    Rule(int64_t id, Value given, uint32_t argument, int64_t usual_flags = 0) : input_{nullptr, usual_flags, Value()} {
        if (given.is_array()) {
            const Array* fields = given.as_array();
            if (fields->contains("filter"_s)) id = to_int(fields->get("filter"_s));
            if (fields->contains("flags"_s)) input_.flags = to_int(fields->get("flags"_s));
            input_.options = fields->get("options"_s);
        } else {
            input_.flags |= given.as_int();
        }
        const bool calls_back = id == callback_filter && given.is_array() && !given.as_array()->contains("flags"_s);
        takes_arrays_ = (input_.flags & (RequireArray | ForceArray) || calls_back) && !(input_.flags & RequireScalar);
        if ((input_.flags & NullOnFailure) && (input_.flags & ThrowOnFailure))
            throw_argument_error(argument, "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE");
        filter_ = find_filter(id);
        if (!filter_) filter_ = find_filter(default_filter);
    }

    Owned apply(Value value) const {
        if (value.is_array() && !takes_arrays_) return refusal("not a scalar value (got an array)");
        if (!value.is_array() && input_.flags & RequireArray)
            return refusal(fmt::format("not an array (got {})", type_name(value)));
        Owned result = apply_to_all(value);
        return (input_.flags & ForceArray) && !value.is_array() ? Owned(to_array_of_one(result)) : result;
    }

    Owned for_missing(std::string_view name) const {
        if (const Value fallback = input_.option("default"_s); !fallback.is_undef()) return fallback;
        if (input_.flags & ThrowOnFailure)
            throw_as("Filter\\FilterFailedException", "input value '{}' not found", name);
        return input_.flags & NullOnFailure ? Value(false) : Value();
    }

private:
    Value failure() const { return input_.flags & NullOnFailure ? Value() : Value(false); }

    Value refusal(std::string_view reason) const {
        if (input_.flags & ThrowOnFailure)
            throw_as("Filter\\FilterFailedException", "filter validation failed: {}", reason);
        return failure();
    }

    Owned apply_to_all(Value value) const {
        if (value.is_array()) {
            const Visit visit(value.as_array());
            if (visit.is_repeated()) return value;
            ArrayRc results;
            for (const auto [key, element] : *value.as_array()) results.set(key, apply_to_all(element.deref()));
            return results;
        }
        Owned result = apply_to_one(value);
        const bool looks_failed = failure().is_null() ? result.is_null() : result.is_false();
        return looks_failed && !input_.option("default"_s).is_undef() ? Owned(input_.option("default"_s)) : result;
    }

    Owned apply_to_one(Value value) const {
        if (value.is_object() && !value.as_object()->klass->magic.to_string)
            return refusal(fmt::format("object of type {} has no __toString() method", type_name(value)));
        const Rc<String> text = to_string(value);
        Owned result = filter_->apply({text, input_.flags, input_.options});
        if (!result.is_undef()) return result;
        return input_.flags & ThrowOnFailure
                   ? refusal(fmt::format("filter {} not satisfied by '{}'", filter_->name, text->view()))
                   : failure();
    }

    const Filter* filter_;
    Input input_;
    bool takes_arrays_;
};

Owned filter_var(Value value, int64_t id, Value options) {
    return find_filter(id) ? Rule(id, options, 3).apply(value) : false;
}

Owned filter_var_array(Array* array, Value definitions, bool adds_missing) {
    if (definitions.is_int())
        return find_filter(definitions.as_int()) ? Rule(definitions.as_int(), 0, 2, RequireArray).apply(array) : false;
    ArrayRc results;
    for (const auto [key, written] : *definitions.as_array()) {
        if (key.is_int()) throw_argument_as("TypeError", 2, "must contain only string keys");
        if (key.as_string()->size() == 0) throw_argument_error(2, "cannot contain empty keys");
        const Value value = array->get(key), definition = written.deref();
        if (!value.is_undef()) {
            results.set(key,
                        (definition.is_array() ? Rule(default_filter, definition, 2) : Rule(to_int(definition), 0, 2))
                            .apply(value));
        } else if (adds_missing) {
            results.set(key, {});
        }
    }
    return results;
}

Array* input_argument(int64_t source) {
    if (source < 0 || source == 3 || source >= std::ssize(inputs->by_source))
        throw_argument_error(1, "must be an INPUT_* constant");
    ArrayRc& variables = inputs->by_source[source];
    // These are the engine's own, and no input.
    for (String* name : {"argv"_s, "argc"_s, "REQUEST_TIME"_s, "REQUEST_TIME_FLOAT"_s}) {
        if (static_cast<Source>(source) == Source::Server) variables.remove(name);
    }
    return variables;
}

bool filter_has_var(int64_t source, String* name) { return input_argument(source)->contains(name); }

Owned filter_input(int64_t source, String* name, int64_t id, Value options) {
    if (!find_filter(id)) return false;
    const Owned value = input_argument(source)->get(name);
    const Rule rule(id, options, 4);
    return value.is_undef() ? rule.for_missing(name->view()) : rule.apply(value);
}

Owned filter_input_array(int64_t source, Value definitions, bool adds_missing) {
    if (definitions.is_int() && !find_filter(definitions.as_int())) return false;
    const ArrayRc variables = input_argument(source);
    return variables->is_empty() ? Owned() : filter_var_array(variables, definitions, adds_missing);
}

ArrayRc filter_list() {
    ArrayRc names;
    for (const Filter& filter : all_filters()) names.append(intern(filter.name));
    return names;
}

std::optional<int64_t> filter_id(std::string_view name) {
    for (const Filter& filter : all_filters()) {
        if (filter.name == name) return filter.id;
    }
    return {};
}

constexpr BuiltinFunction functions[] = {
    function<filter_var>("filter_var(mixed $value, int $filter = FILTER_DEFAULT, array|int $options = 0): mixed"),
    function<filter_var_array>("filter_var_array(array $array, array|int $options = FILTER_DEFAULT, bool $add_empty = "
                               "true): array|false|null"),
    function<filter_has_var>("filter_has_var(int $input_type, string $var_name): bool"),
    function<filter_input>(
        "filter_input(int $type, string $var_name, int $filter = FILTER_DEFAULT, array|int $options = 0): mixed"),
    function<filter_input_array>(
        "filter_input_array(int $type, array|int $options = FILTER_DEFAULT, bool $add_empty = true): array|false|null"),
    function<filter_list>("filter_list(): array"),
    function<filter_id>("filter_id(string $name): int|false"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class Filter\\FilterException extends Exception"),
    BuiltinClass("class Filter\\FilterFailedException extends Filter\\FilterException"),
};
constexpr BuiltinConstant constants[] = {
    constant("INPUT_POST", Source::Post),
    constant("INPUT_GET", Source::Get),
    constant("INPUT_COOKIE", Source::Cookie),
    constant("INPUT_ENV", Source::Environment),
    constant("INPUT_SERVER", Source::Server),
    constant("FILTER_FLAG_NONE", 0),
    constant("FILTER_REQUIRE_SCALAR", 33554432),
    constant("FILTER_REQUIRE_ARRAY", 16777216),
    constant("FILTER_FORCE_ARRAY", 67108864),
    constant("FILTER_NULL_ON_FAILURE", 134217728),
    constant("FILTER_THROW_ON_FAILURE", 268435456),
    constant("FILTER_VALIDATE_INT", 257),
    constant("FILTER_VALIDATE_BOOLEAN", 258),
    constant("FILTER_VALIDATE_BOOL", 258),
    constant("FILTER_VALIDATE_FLOAT", 259),
    constant("FILTER_VALIDATE_REGEXP", 272),
    constant("FILTER_VALIDATE_DOMAIN", 277),
    constant("FILTER_VALIDATE_URL", 273),
    constant("FILTER_VALIDATE_EMAIL", 274),
    constant("FILTER_VALIDATE_IP", 275),
    constant("FILTER_VALIDATE_MAC", 276),
    constant("FILTER_DEFAULT", 516),
    constant("FILTER_UNSAFE_RAW", 516),
    constant("FILTER_SANITIZE_STRING", 513).deprecated("8.1", "use htmlspecialchars() instead"),
    constant("FILTER_SANITIZE_STRIPPED", 513).deprecated("8.1", "use htmlspecialchars() instead"),
    constant("FILTER_SANITIZE_ENCODED", 514),
    constant("FILTER_SANITIZE_SPECIAL_CHARS", 515),
    constant("FILTER_SANITIZE_FULL_SPECIAL_CHARS", 522),
    constant("FILTER_SANITIZE_EMAIL", 517),
    constant("FILTER_SANITIZE_URL", 518),
    constant("FILTER_SANITIZE_NUMBER_INT", 519),
    constant("FILTER_SANITIZE_NUMBER_FLOAT", 520),
    constant("FILTER_SANITIZE_ADD_SLASHES", 523),
    constant("FILTER_CALLBACK", 1024),
    constant("FILTER_FLAG_ALLOW_OCTAL", 1),
    constant("FILTER_FLAG_ALLOW_HEX", 2),
    constant("FILTER_FLAG_STRIP_LOW", 4),
    constant("FILTER_FLAG_STRIP_HIGH", 8),
    constant("FILTER_FLAG_STRIP_BACKTICK", 512),
    constant("FILTER_FLAG_ENCODE_LOW", 16),
    constant("FILTER_FLAG_ENCODE_HIGH", 32),
    constant("FILTER_FLAG_ENCODE_AMP", 64),
    constant("FILTER_FLAG_NO_ENCODE_QUOTES", 128),
    constant("FILTER_FLAG_EMPTY_STRING_NULL", 256),
    constant("FILTER_FLAG_ALLOW_FRACTION", 4096),
    constant("FILTER_FLAG_ALLOW_THOUSAND", 8192),
    constant("FILTER_FLAG_ALLOW_SCIENTIFIC", 16384),
    constant("FILTER_FLAG_PATH_REQUIRED", 262144),
    constant("FILTER_FLAG_QUERY_REQUIRED", 524288),
    constant("FILTER_FLAG_IPV4", 1048576),
    constant("FILTER_FLAG_IPV6", 2097152),
    constant("FILTER_FLAG_NO_RES_RANGE", 4194304),
    constant("FILTER_FLAG_NO_PRIV_RANGE", 8388608),
    constant("FILTER_FLAG_GLOBAL_RANGE", 536870912),
    constant("FILTER_FLAG_HOSTNAME", 1048576),
    constant("FILTER_FLAG_EMAIL_UNICODE", 1048576),
};
ZOU_BUILTINS("filter", .functions = functions, .classes = classes, .constants = constants);

} // namespace

void remember_input(Source source, Array* variables) { inputs->by_source[static_cast<size_t>(source)] = variables; }

} // namespace zou::filter
