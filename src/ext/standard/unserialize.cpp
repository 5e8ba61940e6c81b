// Reading the serialised form.
#include "ext/standard/object_views.h"
#include "ext/standard/serialization.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/incomplete_class.h"
#include "runtime/settings.h"
#include "value/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <vector>

namespace zou {

namespace {

/// What a call shares with those that it causes.
struct Session {
    struct Wakeup {
        Rc<Object> object;
        Function* method;
        Owned data; ///< Null for `__wakeup`.
    };

    size_t count = 0; ///< Of the values so far.
    /// By number less one, as far as the last object or reference. Only those are kept; others are null.
    std::vector<Owned> values;
    std::set<int64_t> referenced; ///< The numbers that some "R:" may name. Those values are read into references.
    std::vector<Wakeup> wakeups;
    size_t woken = 0;
    std::optional<ArrayRc> allowed_classes; ///< Its keys are lower-case names.
    int64_t depth_limit = setting_number("unserialize_max_depth"), depth = 0;

    ~Session() {
        for (const Wakeup& wakeup : std::span(wakeups).subspan(woken)) wakeup.object->set_flag(Object::destructor_ran);
    }

    void wake_all() {
        for (; woken < wakeups.size(); ++woken) {
            const auto& [object, method, data] = wakeups[woken];
            call_method(object, method, Arguments(static_cast<const Value*>(&data), data.is_null() ? 0 : 1));
        }
    }
};

/// That of the call whose `Serializable::unserialize` is running.
struct Shared {
    Session* session = nullptr;
};
constexpr RequestLocal<Shared> shared;

bool is_class_name(std::string_view name) {
    return std::all_of(name.begin(), name.end(),
                       [](char c) { return is_alnum(c) || c == '_' || c == '\\' || (c & 0x80); });
}

/// The declared property that a serialised name stands for, whatever its visibility is now.
const Property* declared_property(Class* klass, const PropertyName& name) {
    const bool is_foreign = name.owner.size() > 1 && !equals_ignoring_case(name.owner, klass->name->view());
    if (!is_foreign) {
        const Property* property = klass->properties.find(name.name);
        return property && !property->is(modifier::is_static) ? property : nullptr;
    }
    for (const Property* property : klass->slot_properties) {
        if (property && property->is(modifier::is_private) && property->name->view() == name.name &&
            property->owner->name->view() == name.owner)
            return property;
    }
    return nullptr;
}

/// Each step gives false or undef if the text is malformed, and leaves `at` where PHP reports that.
class Parser {
public:
    Parser(std::string_view text, Session& session) : text_(text), session_(session) {
        for (size_t found = 0; (found = find_bytes(text, "R:", found)) != not_found;) {
            found += 2;
            session.referenced.insert(std::strtoll(text.data() + found, nullptr, 10));
        }
    }

    size_t at = 0;

    /// A reference if a later "R:" may name it.
    ZOU_INLINE Owned read() {
        if (peek() == 'R') return read_back_reference();
        const size_t index = session_.count++;
        const bool is_referenced = !session_.referenced.empty() && session_.referenced.contains(index + 1);
        if (is_referenced) remember(index, Reference::make(ArrayRc()));
        Owned value = peek() == 's' ? read_string() : read_plain(index);
        if (value.is_undef() || (!value.is_object() && !is_referenced)) return value;
        remember(index, value);
        return session_.values[index];
    }

private:
    static Owned failure() { return Value::undef(); }
    char peek(size_t ahead = 0) const { return at + ahead < text_.size() ? text_[at + ahead] : '\0'; }
    bool take(char c) { return peek() == c && (++at, true); }
    void remember(size_t index, Value value) {
        if (index >= session_.values.size()) session_.values.resize(index + 1);
        Owned& kept = session_.values[index];
        value.is_reference() ? void(kept = value) : void(assign(kept, value));
    }

    /// Takes "x:" and the text up to `end`, if that has only the given characters.
    std::optional<std::string_view> take_token(const ByteSet& characters, char end) {
        if (peek(1) != ':') return {};
        const std::string_view token = text_.substr(at + 2, characters.span(text_.substr(at + 2)));
        if (token.empty() || peek(2 + token.size()) != end) return {};
        at += token.size() + 3;
        return token;
    }

    /// Takes "x:12" and `end`, as long as `next` follows. It stops at the largest size.
    ZOU_INLINE std::optional<size_t> take_size(char end, char next = '\0') {
        size_t size = 0, ahead = 2;
        for (; is_digit(peek(ahead)); ++ahead)
            size = size < INT64_MAX / 10 ? size * 10 + (peek(ahead) - '0') : SIZE_MAX;
        if (peek(1) != ':' || ahead == 2 || peek(ahead) != end || (next && peek(ahead + 1) != next)) return {};
        at += ahead + 1 + (next != '\0');
        return size;
    }

    /// Takes `x:3:"abc"` and `end`.
    ZOU_INLINE std::optional<std::string_view> take_quoted(char end) {
        const size_t start = at;
        const std::optional<size_t> size = take_size(':', '"');
        if (!size) return {};
        if (*size > text_.size() - at || (*size == 0 && text_[start] != 's')) return at = start + 2, std::nullopt;
        const std::string_view text = text_.substr(at, *size);
        at += *size;
        return take('"') && take(end) ? std::optional(text) : std::nullopt;
    }

    ZOU_INLINE Owned read_string() {
        const auto text = take_quoted(';');
        return text ? Owned(String::make(*text)) : failure();
    }

    [[gnu::noinline]] Owned read_escaped_string() {
        const size_t start = at;
        const std::optional<size_t> size = take_size(':', '"');
        if (!size) return failure();
        if (*size > text_.size() - at) return at = start + 2, failure();
        StringBuilder out;
        while (out.size() < *size) {
            const int byte = peek() == '\\' ? hex_pair_at(text_, at + 1) : static_cast<unsigned char>(peek());
            if (byte < 0 || at >= text_.size()) return at = start, failure();
            at += peek() == '\\' ? 3 : 1;
            out += static_cast<char>(byte);
        }
        if (!take('"') || !take(';')) return failure();
        function_deprecated("Unserializing the 'S' format is deprecated");
        return out.finish();
    }

    Owned read_number() {
        const size_t start = at;
        const bool is_int = peek() == 'i';
        if (const std::optional<size_t> plain = is_int ? take_size(';') : std::nullopt; plain && *plain <= INT64_MAX)
            return *plain;
        at = start;
        static constexpr ByteSet of_ints("0123456789+-"), of_floats("0123456789+-.eEINFA");
        const auto token = take_token(is_int ? of_ints : of_floats, ';');
        if (!token) return failure();
        if (!is_int && (token == "NAN" || token == "INF" || token == "-INF"))
            return std::strtod(token->data(), nullptr);
        const NumericPrefix prefix = parse_numeric_prefix(*token);
        if (!prefix.is_numeric()) return at = start, failure();
        if (!is_int) return std::copysign(to_float(prefix.number), token->starts_with('-') ? -1 : 1);
        if (prefix.overflowed) function_warning("Numerical result out of range");
        return prefix.overflowed ? (token->starts_with('-') ? INT64_MIN : INT64_MAX) : prefix.number.as_int();
    }

    Owned read_back_reference() {
        const bool is_reference = peek() == 'R';
        const std::optional<size_t> number = take_size(';');
        if (!number || *number - 1 >= session_.values.size()) return failure();
        const Value value = is_reference ? session_.values[*number - 1] : session_.values[*number - 1].deref();
        return (is_reference ? value.is_reference() : value.is_object()) ? Owned(value) : failure();
    }

    Owned read_plain(size_t index) {
        switch (peek()) {
        case 'N': return peek(1) == ';' ? (at += 2, Owned()) : failure();
        case 'b':
            static constexpr ByteSet bits("01");
            return peek(3) == ';' && take_token(bits, ';') ? Owned(text_[at - 2] == '1') : failure();
        case 'i':
        case 'd': return read_number();
        case 's': return read_string();
        case 'S': return read_escaped_string();
        case 'r': return read_back_reference();
        case 'a': return read_array();
        case 'E': return read_enum_case();
        case 'O':
        case 'C': return read_object(index);
        case '}': function_warning("Unexpected end of serialized data"); [[fallthrough]];
        default: return failure();
        }
    }

    /// A string key. Records repeat theirs, and a shared one is neither allocated nor hashed again.
    ZOU_INLINE Owned read_name() {
        const auto text = take_quoted(';');
        if (!text) return failure();
        if (text->size() <= 1 || text_.size() < least_with_records) return key_from_text(*text);
        if (recent_names_.empty()) recent_names_.resize(64);
        Rc<String>& recent = recent_names_[(text->size() * 5 + text->front() + size_t{3} * text->back()) % 64];
        if (!recent || recent->size() != text->size() || !has_bytes_at(recent->data(), *text))
            recent = key_from_text(*text);
        return recent;
    }

    /// Reads `count` keys and values, and the closing brace.
    bool read_entries(size_t count, auto accepts, auto store) {
        if (count > text_.size() - at) return false;
        if (count > 0 && session_.depth_limit > 0 && session_.depth >= session_.depth_limit) {
            function_warning("Maximum depth of {} exceeded. The depth limit can be changed using the max_depth "
                             "unserialize() option or the unserialize_max_depth ini setting",
                             session_.depth_limit);
            return false;
        }
        check_stack();
        const Temporarily deeper(session_.depth, session_.depth + 1);
        for (; count > 0; --count) {
            const Owned key = peek() == 's'                                    ? read_name()
                              : peek() != 'i' && std::strchr("aOCErR", peek()) ? failure()
                                                                               : read_plain(0);
            if ((!key.is_int() && !key.is_string()) || !accepts(key)) return false;
            Owned value = read();
            if (value.is_undef()) return false;
            store(key, std::move(value));
        }
        return take('}');
    }

    Owned read_elements(size_t count) {
        const size_t room = std::min<size_t>(count, 1024);
        ArrayRc array = count == 0                             ? ArrayRc()
                        : text_.substr(at).starts_with("i:0;") ? ArrayRc::list(room)
                                                               : ArrayRc::map(room);
        const auto store = [&](Value key, Owned value) {
            if (key.is_int() && key.as_int() == array->size() && array->has_list_layout())
                return void(array.append(std::move(value)));
            array.set(key.is_int() ? Key(key.as_int()) : Key(key.as_string()), std::move(value));
        };
        return read_entries(count, [](Value) { return true; }, store) ? Owned(std::move(array)) : failure();
    }

    [[gnu::noinline]] Owned read_array() {
        const std::optional<size_t> count = take_size(':', '{');
        return count ? read_elements(*count) : failure();
    }

    [[gnu::noinline]] Owned read_enum_case() {
        const size_t start = at;
        const auto text = take_quoted(';');
        if (!text) return failure();
        const size_t end = std::exchange(at, start), colon = text->find(':');
        if (colon == not_found) return function_warning("Invalid enum name '{}' (missing colon)", *text), failure();
        const std::string_view name = text->substr(0, colon), case_name = text->substr(colon + 1);
        if (!is_class_name(name)) return failure();
        Class* klass = find_or_autoload_class(name);
        if (!klass) return function_warning("Class '{}' not found", name), failure();
        if (klass->kind != ClassKind::Enum) return function_warning("Class '{}' is not an enum", name), failure();
        at = end;
        const ClassConstant* constant = klass->constants.find(case_name);
        if (!constant) return function_warning("Undefined constant {}::{}", name, case_name), failure();
        if (!constant->is(modifier::enum_case))
            return function_warning("{}::{} is not an enum case", name, case_name), failure();
        return *resolve_class_constant(klass, constant->name, klass).cell;
    }

    /// Null if it is missing or not allowed.
    Class* load_class(String* name) const {
        if (session_.allowed_classes && !(*session_.allowed_classes)->contains(lowercase(name))) return nullptr;
        const Temporarily<Session*> alone(shared->session, nullptr);
        if (Class* klass = find_or_autoload_class(name->view())) return klass;
        const Rc<String> loader_name = String::make(setting_text("unserialize_callback_func"));
        if (loader_name->size() == 0) return nullptr;
        std::string error;
        const Callable loader = resolve_callback(loader_name, &error);
        if (!loader) throw_error("Invalid callback {}, {}", loader_name->view(), error);
        call(loader, name);
        Class* klass = find_or_autoload_class(name->view());
        if (!klass) function_warning("Function {}() hasn't defined the class it was called for", loader_name->view());
        return klass;
    }

    static bool accepts_property(Object* object, Value key) {
        const Rc<String> mangled = to_string(key);
        const PropertyName name(mangled->view());
        if (mangled->view().starts_with('\0') && name.owner.empty()) {
            return notice("{} member variable name",
                          mangled->size() < 3 || !mangled->data()[1] ? "Illegal" : "Corrupt"),
                   false;
        }
        if (const Property* property = declared_property(object->klass, name)) {
            if (!property->is(modifier::is_virtual)) return true;
            return function_warning("Cannot unserialize value for virtual property {}::${}", type_name(object),
                                    name.name),
                   false;
        }
        if (object->klass->is(modifier::forbids_dynamic_properties | modifier::is_readonly)) {
            throw_error("Cannot create dynamic property {}::${}", type_name(object), name.name);
        }
        const bool is_repeated =
            object->dynamic_properties && object->dynamic_properties->contains(Key::verbatim(mangled));
        if (!is_repeated && !object->klass->is(modifier::allows_dynamic_properties)) {
            deprecated("Creation of dynamic property {}::${} is deprecated", type_name(object), name.name);
        }
        return true;
    }

    static void store_property(Object* object, String* mangled, Owned value) {
        const Property* property = declared_property(object->klass, PropertyName(mangled->view()));
        if (!property) {
            ArrayRc dynamic =
                object->dynamic_properties ? Rc<Array>::adopt(object->dynamic_properties) : ArrayRc::map(4);
            dynamic.set(Key::verbatim(mangled), std::move(value));
            object->dynamic_properties = dynamic.leak();
            return;
        }
        slot_content(object, *property); // An exception's trace must be expanded before its slot is used.
        const PropertyPlace place{&object->slots()[property->slot], property->type.is_present() ? property : nullptr};
        if (value.is_reference()) return bind_place(place, value.as_reference(), true);
        if (place.property) coerce_for_property(*property, value, true);
        // A name that is repeated must not change the array or object that its first value referred to.
        if (place.property && place.cell->is_reference() && place.cell->deref().tag >= Tag::Array)
            return bind_place(place, Reference::make(value), true);
        if (place.property) return assign(*place.cell, std::move(value), true);
        replace(*place.cell, std::move(value));
    }

    bool read_custom(Object* object, size_t size) {
        if (size >= text_.size() - at) {
            return warning("Insufficient data for unserializing - {} required, {} present", size, text_.size() - at),
                   false;
        }
        const Rc<String> data = String::make(text_.substr(at, size));
        at += size;
        if (peek() != '}') return false;
        if (object->klass->is_a(builtin_class<"Serializable">())) {
            const Temporarily sharing(shared->session, &session_);
            call_method(object, object->klass->methods.find("unserialize"_s), data);
        } else if (object->klass->handlers && object->klass->handlers->unserialize) {
            const Temporarily sharing(shared->session, &session_);
            object->klass->handlers->unserialize(object, data->view());
        } else {
            warning("Class {} has no unserializer", type_name(object));
        }
        return take('}');
    }

    bool read_members(Object* object, size_t count) {
        Function* restore = object->klass->methods.find("__unserialize"_s);
        Function* wakeup = restore ? restore : object->klass->methods.find("__wakeup"_s);
        if (!restore && object->klass->is_a(builtin_class<"Serializable">())) {
            return warning("Erroneous data format for unserializing '{}'", type_name(object)), false;
        }
        // An object that never wakes is not destructed.
        if (wakeup) object->set_flag(Object::destructor_ran);
        Owned data = restore ? read_elements(count) : Owned();
        const auto accepts = [&](Value key) { return accepts_property(object, key); };
        const auto store = [&](Value key, Owned value) { store_property(object, to_string(key), std::move(value)); };
        if (restore ? data.is_undef() : !read_entries(count, accepts, store)) return false;
        object->clear_flag(Object::destructor_ran);
        if (wakeup) session_.wakeups.push_back({object, wakeup, std::move(data)});
        return true;
    }

    [[gnu::noinline]] Owned read_object(size_t index) {
        const size_t start = at;
        const auto text = take_quoted(':');
        if (!text) return failure();
        if (text->starts_with('\\') || !is_class_name(*text))
            return at = start + 2 * (text->starts_with('\\') || !(*text)[0]), failure();
        const Rc<String> name = String::make(*text);
        Class* klass = load_class(name);
        if (klass && (klass->is(modifier::not_serializable) || klass->kind == ClassKind::Enum)) {
            throw_as("Exception", "Unserialization of '{}' is not allowed", klass->name->view());
        }
        size_t size = 0;
        at = std::from_chars(text_.begin() + at, text_.end(), size).ptr - text_.begin();
        if (text_[start] == 'O' && size > text_.size() - at) return failure();
        if (!take(':') || !take('{')) return failure();
        const Rc<Object> object = instantiate(klass ? klass : builtin_class<"__PHP_Incomplete_Class">());
        if (!klass) store_property(object, incomplete_class_property(), name);
        remember(index, object);
        return (text_[start] == 'C' ? read_custom(object, size) : read_members(object, size)) ? Owned(object)
                                                                                              : failure();
    }

    std::string_view text_;
    Session& session_;
    static constexpr size_t least_with_records = 256;
    std::vector<Rc<String>> recent_names_;
};

void read_options(Session& session, const Array* options) {
    const Value classes = options->get("allowed_classes"_s), depth = options->get("max_depth"_s);
    if (!classes.is_undef() && !classes.is_bool() && !classes.is_array()) {
        throw_type_error("unserialize(): Option \"allowed_classes\" must be of type array|bool, {} given",
                         value_name(classes));
    }
    if (classes.is_false() || classes.is_array()) session.allowed_classes = ArrayRc();
    for (const auto entry : *(classes.is_array() ? classes.as_array() : Array::empty())) {
        if (!entry.value.deref().is_string() && !entry.value.deref().is_object()) {
            throw_type_error("unserialize(): Option \"allowed_classes\" must be an array of class names, {} given",
                             value_name(entry.value));
        }
        const Rc<String> name = to_string(entry.value);
        if (!is_class_name(name->view())) {
            throw_value_error("unserialize(): Option \"allowed_classes\" must be an array of class names, \"{}\" given",
                              name->data());
        }
        session.allowed_classes->set(lowercase(name), true);
    }
    if (depth.is_undef()) return;
    if (!depth.is_int())
        throw_type_error("unserialize(): Option \"max_depth\" must be of type int, {} given", value_name(depth));
    if (depth.as_int() < 0) throw_value_error("unserialize(): Option \"max_depth\" must be greater than 0");
    session.depth_limit = depth.as_int();
    session.depth = 0;
}

} // namespace

void unserialize_together(FunctionRef<void()> read) {
    if (shared->session) return read();
    Session own;
    {
        const Temporarily sharing(shared->session, &own);
        read();
    }
    own.wake_all();
}

Owned unserialize_next(std::string_view text, size_t& at) { return unserialize_next_variable(text, at).deref(); }

Owned unserialize_next_variable(std::string_view text, size_t& at) {
    std::optional<Session> own;
    Session& session = shared->session ? *shared->session : own.emplace();
    Parser parser(text, session);
    parser.at = at;
    const Owned value = parser.read();
    at = parser.at;
    if (own) session.wake_all();
    return value;
}

Owned unserialize_value(std::string_view text, Array* options) {
    std::optional<Session> own;
    Session& session = shared->session ? *shared->session : own.emplace();
    const Temporarily classes(session.allowed_classes, session.allowed_classes);
    const Temporarily limit(session.depth_limit, session.depth_limit), depth(session.depth, session.depth);
    if (!options->is_empty()) read_options(session, options);
    Parser parser(text, session);
    const size_t first = session.count;
    const Owned value = parser.read();
    if (value.is_undef()) {
        // No back reference may reach what is half made.
        for (Owned& made : std::span(session.values).subspan(std::min(first, session.values.size()))) made = Owned();
        if (!text.empty()) function_warning("Error at offset {} of {} bytes", parser.at, text.size());
    } else if (parser.at < text.size()) {
        function_warning("Extra data starting at offset {} of {} bytes", parser.at, text.size());
    }
    if (own) session.wake_all();
    return value.is_undef() ? Value(false) : value.deref();
}

} // namespace zou
