// Dom\TokenList: the `class` attribute of an element, as a set.
#include "ext/core/internal_iterator.h"
#include "ext/dom/modern/members.h"
#include "ext/dom/modern/model.h"
#include "runtime/conversions.h"

#include <fmt/format.h>

#include <algorithm>

namespace zou::dom::modern {

namespace {

using Tokens = std::vector<std::string>;

struct TokenList {
    Rc<Object> element;
    Companion companion;

    void visit(ValueVisitor visitor) { visit_if_set(visitor, element); }

    xmlNode* node() const {
        if (!element) throw_fault(Fault::InvalidState);
        return node_for_property(element);
    }
    Rc<String> text() const { return attribute_value(node(), "class"); }
    Tokens tokens() const { return tokens_of(text()->view()); }

    void store(const Tokens& tokens) const {
        if (!tokens.empty() || find_attribute(node(), bytes("class")))
            set_attribute(node(), nullptr, bytes("class"), fmt::format("{}", fmt::join(tokens, " ")));
    }
};

TokenList& list_of(Object* object) { return object->native<TokenList>(); }

std::string_view checked(std::string_view token) {
    if (token.empty()) throw_fault(Fault::Syntax, "The empty string is not a valid token");
    if (token.find_first_of(white_space) != token.npos)
        throw_fault(Fault::InvalidCharacter, "The token must not contain any ASCII whitespace");
    return token;
}

Tokens checked(Arguments arguments) {
    Tokens tokens;
    for (const Value argument : arguments) {
        const std::string_view token = argument.as_string()->view();
        if (token.find('\0') != token.npos)
            throw_argument_error(static_cast<uint32_t>(tokens.size()) + 1, "must not contain any null bytes");
        tokens.emplace_back(checked(token));
    }
    return tokens;
}

int64_t count(TokenList& self) { return std::ssize(self.tokens()); }
bool contains(TokenList& self, Path token) { return std::ranges::count(self.tokens(), std::string_view(token)) != 0; }

Owned item(TokenList& self, int64_t index) {
    const Tokens tokens = self.tokens();
    return index >= 0 && index < std::ssize(tokens) ? Owned(String::make(tokens[index])) : Owned();
}

void add(TokenList& self, Arguments arguments) {
    self.store(tokens_of(fmt::format("{} {}", self.text()->view(), fmt::join(checked(arguments), " "))));
}

void remove_tokens(TokenList& self, Arguments arguments) {
    Tokens tokens = self.tokens();
    for (const std::string& token : checked(arguments)) std::erase(tokens, token);
    self.store(tokens);
}

bool toggle(TokenList& self, Path token, std::optional<bool> force) {
    Tokens tokens = self.tokens();
    const bool was_there = std::erase(tokens, checked(token)) != 0, is_wanted = force.value_or(!was_there);
    if (is_wanted) tokens.emplace_back(token);
    if (is_wanted != was_there) self.store(tokens);
    return is_wanted;
}

bool replace_token(TokenList& self, Path token, Path replacement) {
    Tokens tokens = self.tokens();
    const auto found = std::ranges::find(tokens, checked(token));
    checked(replacement);
    if (found == tokens.end()) return false;
    *found = replacement;
    self.store(tokens_of(fmt::format("{}", fmt::join(tokens, " "))));
    return true;
}

bool supports(TokenList&, Path) { throw_type_error("Attribute \"class\" does not define any supported tokens"); }
void construct(Object*) {}

class TokenIterator final : public ObjectIterator {
public:
    explicit TokenIterator(Object* list) : list_(list) {}

    void rewind() override { index_ = 0; }
    bool valid() override { return index_ < count(list_of(list_)); }
    Owned current() override { return item(list_of(list_), index_); }
    Owned key() override { return index_; }
    void next() override { ++index_; }
    void visit_values(ValueVisitor visit) override { visit(list_); }

private:
    Rc<Object> list_;
    int64_t index_ = 0;
};

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(std::make_unique<TokenIterator>(self)); }

Owned read_token(Object* self, Value key, Access) {
    if (key.is_undef()) throw_error("Cannot append to Dom\\TokenList");
    return item(list_of(self), strict_index(self, key));
}

bool has_token(Object* self, Value key, bool non_empty) {
    const Owned token = read_token(self, key, Access::Quiet);
    return non_empty ? to_bool(token) : !token.is_null();
}

constexpr Accessor accessors[] = {
    {"virtual int $length", [](Object* self) -> Owned { return count(list_of(self)); }},
    {"virtual string $value", [](Object* self) -> Owned { return list_of(self).text(); },
     [](Object* self, Value text) {
         set_attribute(list_of(self).node(), nullptr, bytes("class"), text.as_string()->data());
     }},
};
constexpr Overloads overloads = overloads_for<TokenList>(accessors, {.read = read_token, .has = has_token});
constexpr BuiltinFunction methods[] = {
    method<construct>("private __construct()"),
    method<item>("item(int $index): ?string"),
    method<contains>("contains(string $token): bool"),
    method<add>("add(string ...$tokens): void"),
    method<remove_tokens>("remove(string ...$tokens): void"),
    method<toggle>("toggle(string $token, ?bool $force = null): bool"),
    method<replace_token>("replace(string $token, string $newToken): bool"),
    method<supports>("supports(string $token): bool"),
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<TokenList>("final class Dom\\TokenList implements IteratorAggregate, Countable", overloads)
        .with(property_declarations<accessors>)
        .with(methods)
        .with(modifier::not_serializable | modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

Owned get_class_list(Object* element) {
    Class* klass = builtin_class<"Dom\\TokenList">();
    if (Object* known = Companion::find(element, klass)) return known;
    const Rc<Object> object = instantiate(klass);
    list_of(object).element = element;
    list_of(object).companion.attach(element, object);
    return object;
}

} // namespace zou::dom::modern
