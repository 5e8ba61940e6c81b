// Reads the PHP signatures of built-ins, when they are first used, into functions and members of classes.
#include "base/permanent.h"
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "value/numbers.h"

#include <cstdio>
#include <cstdlib>

namespace zou {

namespace {

using binding::ParameterBinding;

/// A declaration that cannot be read is a fault in zou itself.
[[noreturn]] void reject(std::string_view declaration, const char* reason) {
    fmt::print(stderr, "zou: bad declaration of a built-in: {}: {}\n", declaration, reason);
    std::abort();
}

template <class T> struct Keyword {
    std::string_view word;
    T meaning;
};

constexpr Keyword<Modifiers> modifier_words[] = {
    {"public", modifier::is_public},     {"protected", modifier::is_protected}, {"private", modifier::is_private},
    {"static", modifier::is_static},     {"final", modifier::is_final},         {"abstract", modifier::is_abstract},
    {"readonly", modifier::is_readonly}, {"virtual", modifier::is_virtual},     {"function", 0},
};

constexpr Keyword<TypeMask> type_words[] = {
    {"string", type_mask::string},  {"int", type_mask::integer},        {"array", type_mask::array},
    {"bool", type_mask::boolean},   {"false", type_mask::only_false},   {"mixed", type_mask::mixed},
    {"float", type_mask::floating}, {"null", type_mask::null},          {"object", type_mask::object},
    {"true", type_mask::only_true}, {"callable", type_mask::callable},  {"void", type_mask::void_type},
    {"never", type_mask::never},    {"static", type_mask::late_static}, {"iterable", type_mask::iterable},
};

template <class T, size_t N> const T* meaning_of(const Keyword<T> (&keywords)[N], std::string_view word) {
    for (const Keyword<T>& keyword : keywords) {
        if (keyword.word == word) return &keyword.meaning;
    }
    return nullptr;
}

class Reader {
public:
    explicit Reader(std::string_view text) : rest_(text) {}

    bool at_end() const { return rest_.empty(); }

    bool take(std::string_view token) {
        while (rest_.starts_with(' ')) rest_.remove_prefix(1);
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    /// Empty if no name follows.
    std::string_view name() {
        take("");
        size_t size = 0;
        while (size < rest_.size() && (is_alnum(rest_[size]) || rest_[size] == '_' || rest_[size] == '\\')) ++size;
        return cut(size);
    }

    Modifiers modifiers() {
        Modifiers all = 0;
        for (Reader ahead = *this; const Modifiers* one = meaning_of(modifier_words, ahead.name()); *this = ahead) {
            if (!ahead.rest_.starts_with(' ')) break;
            all |= *one;
        }
        return all;
    }

    Modifiers member_modifiers() {
        const Modifiers all = modifiers();
        return all & modifier::visibility ? all : all | modifier::is_public;
    }

    Type type(const Class* scope) {
        Type type{take("?") ? type_mask::null : 0};
        std::vector<Type::Intersection> classes;
        do {
            std::string_view word = name();
            if (const TypeMask* mask = meaning_of(type_words, word)) {
                type.mask |= *mask;
            } else if (!word.empty()) {
                if (word == "self") word = scope->name->view();
                classes.emplace_back(make_permanent<ClassName>(intern(word), class_slot(word)), 1);
            }
        } while (take("|"));
        if (!classes.empty()) type.classes = copy_to_permanent(classes);
        return type;
    }

    /// The text after "=", if that follows.
    std::string_view initializer() {
        if (!take("= ")) return {};
        size_t size = 0;
        for (char quote = 0; size < rest_.size() && (quote || (rest_[size] != ',' && rest_[size] != ')')); ++size) {
            const char c = rest_[size];
            if (quote && c == '\\') {
                ++size;
            } else if (c == quote || (!quote && (c == '"' || c == '\''))) {
                quote = quote ? 0 : c;
            }
        }
        return cut(size);
    }

private:
    std::string_view cut(size_t size) {
        const std::string_view head = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return head;
    }

    std::string_view rest_;
};

String* read_string_literal(std::string_view literal) {
    constexpr std::string_view letters = "nrtvfe0", controls{"\n\r\t\v\f\033\0", 7};
    std::string bytes;
    for (size_t i = 1; i + 1 < literal.size(); ++i) {
        if (literal[i] != '\\') {
            bytes += literal[i];
        } else if (literal[++i] == 'x') {
            bytes += static_cast<char>(digit_value(literal[i + 1]) * 16 + digit_value(literal[i + 2]));
            i += 2;
        } else {
            const size_t letter = letters.find(literal[i]);
            bytes += letter == std::string_view::npos ? literal[i] : controls[letter];
        }
    }
    return intern(bytes);
}

/// Reads only declarations, so that no class is linked. Undef for an enum case.
Value read_class_constant(std::string_view class_name, std::string_view name, const Class* scope) {
    if (class_name == "self" || class_name == "static") class_name = scope->name->view();
    if (name == "class") return intern(class_name);
    for (const BuiltinClass* owner; (owner = find_class_declaration(class_name));) {
        for (const BuiltinConstant& constant : owner->constants) {
            if (name == constant.name) return constant.value().leak();
        }
        class_name = parse_class_header(*owner).parent;
    }
    return Value::undef();
}

/// A permanent value, or undef if the text names none.
Value read_value(std::string_view text, const Class* scope) {
    if (text.empty() || text == "UNKNOWN") return Value::undef();
    if (text[0] == '"' || text[0] == '\'') return read_string_literal(text);
    if (text == "null") return Value::null();
    if (text == "true" || text == "false") return text == "true";
    if (text == "[]") return Array::empty();
    if (text[0] == '0' && text.size() > 1 && text[1] != '.') return std::strtol(std::string(text).c_str(), nullptr, 0);
    if (is_digit(text[0]) || text[0] == '-') return parse_numeric_prefix(text).number;

    Reader reader(text);
    Value result = Value::undef();
    do {
        const std::string_view name = reader.name();
        Value term;
        if (reader.take("::")) {
            term = read_class_constant(name, reader.name(), scope);
        } else if (const BuiltinConstant* constant = find_constant_declaration(name)) {
            term = constant->value().leak();
        } else {
            reject(text, "no such constant");
        }
        result = result.is_undef() ? term : Value(result.as_int() | term.as_int());
    } while (reader.take("|"));
    return result;
}

/// The texts of the defaults follow the bindings in memory.
std::string_view* default_texts_of(const Function* function) {
    const size_t count = function->parameters.size();
    return reinterpret_cast<std::string_view*>(binding::bindings_of(function, count) + count);
}

TypeMask accepted_tags(const Parameter& parameter, NativeType native, Value default_value) {
    if (native == NativeType::Resource) return type_mask::resource | (default_value.is_null() ? type_mask::null : 0);
    if (!parameter.type.is_present() || parameter.type.mask == type_mask::mixed) {
        return type_mask::mixed | type_mask::of(Tag::Reference);
    }
    return (parameter.type.mask & type_mask::mixed) |
           (parameter.type.mask & type_mask::iterable ? type_mask::array : 0);
}

struct WrittenParameter {
    Parameter parameter{};
    std::string_view default_text;
    bool is_unchecked = false;
};

WrittenParameter read_parameter(Reader& reader, const Class* scope) {
    Parameter parameter{};
    if (reader.take("#[SensitiveParameter]")) parameter.modifiers |= modifier::sensitive;
    const bool is_unchecked = reader.take("#[Unchecked]");
    parameter.type = reader.type(scope);
    if (reader.take("&")) parameter.modifiers |= modifier::by_reference;
    if (reader.take("?")) parameter.modifiers |= modifier::prefers_reference;
    if (reader.take("...")) parameter.modifiers |= modifier::variadic | modifier::optional;
    reader.take("$");
    parameter.name = intern(reader.name());
    const std::string_view text = reader.initializer();
    if (!text.empty()) parameter.modifiers |= modifier::optional;
    return {parameter, text == "UNKNOWN" ? std::string_view() : text, is_unchecked};
}

void set_parameters(Function* function, std::span<const WrittenParameter> written) {
    const NativeSignature* native = function->builtin->native;
    if (native && native->parameter_count != written.size()) {
        reject(function->builtin->signature, "the C++ function has another number of parameters");
    }
    const size_t bytes_each = sizeof(Parameter) + sizeof(ParameterBinding) + sizeof(std::string_view);
    auto* parameters = static_cast<Parameter*>(allocate_permanent(written.size() * bytes_each));
    function->parameters = {parameters, written.size()};
    for (uint32_t i = 0; i < written.size(); ++i) {
        const Parameter& parameter = parameters[i] = written[i].parameter;
        if (!parameter.is(modifier::optional)) function->required_parameters = i + 1;
        if (parameter.is(modifier::variadic)) function->modifiers |= modifier::variadic;
        if (parameter.is(modifier::by_reference)) {
            function->reference_mask |= (parameter.is(modifier::variadic) ? ~uint64_t{0} : 1) << i;
        }
        const NativeType type = native ? native->parameters[i] : NativeType::Value;
        ParameterBinding& binding = binding::bindings_of(function, written.size())[i];
        binding.default_value = read_value(written[i].default_text, function->scope);
        binding.accepted =
            written[i].is_unchecked ? type_mask::mixed : accepted_tags(parameter, type, binding.default_value);
        default_texts_of(function)[i] = written[i].default_text;
    }
}

const BuiltinFunction& original_of(const BuiltinFunction& alias, const Class* scope) {
    const std::string_view name = static_cast<const char*>(alias.target);
    if (!scope) {
        if (const BuiltinFunction* original = find_function_declaration(name)) return *original;
    } else {
        for (const BuiltinFunction& method : scope->builtin->methods) {
            if (method.name() == name) return method;
        }
    }
    reject(alias.signature, "no such original");
}

ZOU_VM_CALL Value enter_abstract_method(Frame* frame, const Instruction*) {
    request.frame = frame;
    const std::string message = fmt::format("Cannot call abstract method {}()", frame->function->qualified_name());
    set_pending_exception(make_exception(builtin_class<"Error">(), message));
    return binding::leave(frame, {});
}

} // namespace

Function* make_builtin_function(const BuiltinFunction& declaration, Class* scope) {
    const BuiltinFunction* definition = &declaration;
    if (declaration.is_alias()) {
        auto* copy = make_permanent<BuiltinFunction>(original_of(declaration, scope));
        if (declaration.is_deprecated) {
            copy->is_deprecated = true;
            copy->deprecation = declaration.deprecation;
        }
        definition = copy;
    }
    auto* function = make_permanent<Function>();
    function->entry = definition->native ? definition->native->thunk : enter_abstract_method;
    function->name = intern(declaration.name());
    function->scope = scope;
    function->builtin = definition;

    Reader reader(definition->signature);
    if (reader.take("#[NoDiscard]")) function->modifiers = modifier::no_discard;
    function->modifiers |= scope ? reader.member_modifiers() : reader.modifiers();
    if (!definition->native) function->modifiers |= modifier::is_abstract;
    if (definition->is_deprecated) function->modifiers |= modifier::deprecated;
    if (reader.take("&")) function->modifiers |= modifier::by_reference;
    reader.name();
    reader.take("(");
    std::vector<WrittenParameter> parameters;
    while (!reader.take(")")) {
        if (!parameters.empty() && !reader.take(",")) reject(definition->signature, "cannot read a parameter");
        parameters.push_back(read_parameter(reader, scope));
    }
    set_parameters(function, parameters);
    if (reader.take(":")) {
        if (reader.take("tentative ")) function->modifiers |= modifier::tentative_return_type;
        function->return_type = reader.type(scope);
    }
    if (!reader.at_end()) reject(definition->signature, "text after the end");
    return function;
}

std::string_view default_text_of(const Function* function, uint32_t index) { return default_texts_of(function)[index]; }

Owned default_value_of(const Function* function, uint32_t index) {
    const Value value = binding::bindings_of(function, function->parameters.size())[index].default_value;
    Reader reader(default_text_of(function, index));
    if (!value.is_undef() || reader.at_end()) return value;
    Class* enumeration = builtin_class(reader.name());
    reader.take("::");
    return *resolve_class_constant(enumeration, intern(reader.name()), nullptr).cell;
}

BuiltinClassHeader parse_class_header(const BuiltinClass& declaration) {
    Reader reader(declaration.header);
    BuiltinClassHeader header{.modifiers = reader.modifiers() | declaration.modifiers};
    const std::string_view keyword = reader.name();
    if (keyword == "interface") header.kind = ClassKind::Interface;
    if (keyword == "enum") header.kind = ClassKind::Enum;
    reader.name();
    if (reader.take(":")) header.enum_backing_type = reader.type(nullptr).mask;
    if (header.kind == ClassKind::Class && reader.take("extends ")) header.parent = reader.name();
    if (reader.take("implements ") || reader.take("extends ")) {
        do header.interfaces.push_back(reader.name());
        while (reader.take(","));
    }
    if (!reader.at_end()) reject(declaration.header, "text after the end");
    return header;
}

BuiltinMembers make_builtin_members(Class* klass) {
    const BuiltinClass& declaration = *klass->builtin;
    BuiltinMembers members;
    for (const BuiltinFunction& method : declaration.methods) {
        members.methods.push_back(make_builtin_function(method, klass));
    }
    for (const char* text : declaration.properties) {
        Reader reader(text);
        const Modifiers fixed = reader.take("#[Fixed]") ? modifier::fixed : 0;
        auto* property = make_permanent<Property>(nullptr, klass, reader.member_modifiers() | fixed);
        property->type = reader.type(klass);
        reader.take("$");
        property->name = intern(reader.name());
        if (!property->has_slot()) property->slot = static_cast<uint32_t>(members.properties.size()); // Its accessor.
        for (const BuiltinFunction& getter : declaration.getters) {
            if (getter.name() == property->name->view()) property->get_hook = make_builtin_function(getter, klass);
        }
        const Value value = read_value(reader.initializer(), klass);
        members.properties.push_back({property, value.is_undef() && !property->type.is_present() ? Value() : value});
    }
    const auto add_constant = [&](const BuiltinConstant& written, Modifiers modifiers) {
        modifiers |= modifier::is_public | (written.is_deprecated ? modifier::deprecated : 0);
        auto* constant = make_permanent<ClassConstant>(intern(written.name), klass, modifiers);
        members.constants.push_back({constant, &written});
        return constant;
    };
    for (const BuiltinConstant& written : declaration.constants) {
        ClassConstant* constant = add_constant(written, 0);
        constant->cell = make_permanent<Value>(written.value().leak());
        constant->type.mask = type_mask::of(constant->cell->tag);
    }
    for (const BuiltinConstant& written : declaration.cases) add_constant(written, modifier::enum_case);
    return members;
}

} // namespace zou
