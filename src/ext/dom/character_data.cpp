// DOMCharacterData and its subclasses, and DOMProcessingInstruction.
#include "ext/dom/character_data.h"

#include "ext/dom/children.h"
#include "ext/dom/names.h"
#include "ext/dom/navigation.h"
#include "ext/standard/utf8.h"

namespace zou::dom {

namespace {

/// The number of bytes of the first `count` characters, or of all there are.
size_t size_of_characters(std::string_view text, int64_t count) {
    size_t size = 0;
    for (; size < text.size() && (is_continuation_byte(text[size]) || count-- > 0); ++size) {
    }
    return size;
}

/// The bytes of a range of characters. Nothing after a warning.
std::optional<std::string_view> find_range(xmlNode* node, int64_t offset, int64_t count) {
    // To the DOM Standard a count is unsigned.
    if (count < 0 && count >= INT_MIN && is_modern(node)) count = INT_MAX;
    if (offset < 0 || count < 0 || count > INT_MAX || offset > data_length(node))
        return fail(Fault::IndexSize, node), std::nullopt;
    std::string_view text = view(node->content);
    text.remove_prefix(size_of_characters(text, offset));
    return text.substr(0, size_of_characters(text, count));
}

bool is_white_space(Node& self) { return xmlIsBlankNode(self); }

void construct_text(Node& self, std::string_view data) { self.stand_for(xmlNewText(bytes(data))); }
void construct_comment(Node& self, std::string_view data) { self.stand_for(xmlNewComment(bytes(data))); }
void construct_cdata(Node& self, std::string_view data) {
    self.stand_for(xmlNewCDataBlock(nullptr, bytes(data), length_of(data)));
}

void construct_instruction(Node& self, std::string_view name, std::string_view data) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    self.stand_for(xmlNewPI(bytes(name), passed_argument_count() > 1 ? bytes(data) : nullptr));
}

constexpr Accessor accessors[] = {
    {"virtual string $data", get<text_content>, set<set_text>},
    {"virtual int $length", get<data_length>},
    {"virtual ?DOMElement $previousElementSibling", get<previous_element_sibling>},
    {"virtual ?DOMElement $nextElementSibling", get<next_element_sibling>},
};
constexpr BuiltinFunction methods[] = {
    method<append_data>("appendData(string $data): tentative true"),
    method<substring_data>("substringData(int $offset, int $count)"),
    method<insert_data>("insertData(int $offset, string $data): tentative bool"),
    method<delete_data>("deleteData(int $offset, int $count): tentative bool"),
    method<replace_data>("replaceData(int $offset, int $count, string $data): tentative bool"),
    method<replace_with>("replaceWith(...$nodes): void"),
    method<remove_from_parent>("remove(): void"),
    method<before>("before(...$nodes): void"),
    method<after>("after(...$nodes): void"),
};

constexpr Accessor text_accessors[] = {{"virtual string $wholeText", get<whole_text>}};
constexpr BuiltinFunction text_methods[] = {
    method<construct_text>("__construct(string $data = \"\")"),
    method<is_white_space>("isWhitespaceInElementContent(): tentative bool"),
    method<is_white_space>("isElementContentWhitespace(): tentative bool"),
    method<split_text>("splitText(int $offset)"),
};
constexpr BuiltinFunction comment_methods[] = {method<construct_comment>("__construct(string $data = \"\")")};
constexpr BuiltinFunction cdata_methods[] = {method<construct_cdata>("__construct(string $data)")};

constexpr Accessor instruction_accessors[] = {
    {"virtual string $target", get<plain_name>},
    {"virtual string $data", get<text_content>, set<set_text>},
};
constexpr BuiltinFunction instruction_methods[] = {
    method<construct_instruction>("__construct(string $name, string $value = \"\")")};

constexpr BuiltinClass classes[] = {
    node_class<accessors>("class DOMCharacterData extends DOMNode implements DOMChildNode").with(methods),
    node_class<text_accessors>("class DOMText extends DOMCharacterData").with(text_methods),
    BuiltinClass("class DOMComment extends DOMCharacterData").with(comment_methods),
    BuiltinClass("class DOMCdataSection extends DOMText").with(cdata_methods),
    node_class<instruction_accessors>("class DOMProcessingInstruction extends DOMNode").with(instruction_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

int64_t data_length(xmlNode* node) { return node->content ? xmlUTF8Strlen(node->content) : 0; }

Rc<String> whole_text(xmlNode* node) {
    while (node->prev && is_text(node->prev)) node = node->prev;
    StringBuilder text;
    for (; node && is_text(node); node = node->next) text += view(node->content);
    return text.finish();
}

Owned substring_data(Node& self, int64_t offset, int64_t count) {
    const std::optional<std::string_view> range = find_range(self, offset, count);
    return range ? Owned(String::make(*range)) : Owned(false);
}

bool replace_data(Node& self, int64_t offset, int64_t count, std::string_view data) {
    const std::optional<std::string_view> range = find_range(self, offset, count);
    if (!range) return false;
    const std::string_view text = view(self->content);
    set_text(self, std::string(text).replace(range->data() - text.data(), range->size(), data.data()));
    return true;
}

bool append_data(Node& self, std::string_view data) { return xmlTextConcat(self, bytes(data), length_of(data)), true; }

Owned split_text(Node& self, int64_t offset) {
    xmlNode* node = self;
    if (offset < 0) throw_argument_error(1, "must be greater than or equal to 0");
    if (offset > data_length(node)) return is_modern(node) && fail(Fault::IndexSize, node);
    const std::string text(view(node->content));
    const size_t size = size_of_characters(text, offset);
    const NodeRef rest = make_text(node->doc, text.c_str() + size);
    set_text(node, text.substr(0, size));
    if (node->parent) link(node->parent, rest, node->next);
    return object_of(rest);
}

} // namespace zou::dom
