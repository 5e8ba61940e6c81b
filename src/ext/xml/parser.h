// XMLParser: expat's interface of events, over libxml2's push parser.
#pragma once

#include "ext/libxml/library.h"

#include <libxml/parser.h>

#include <array>
#include <vector>

namespace zou::xml {

enum class Event : uint8_t {
    Start,
    End,
    Text,
    Instruction,
    Other,
    UnparsedEntity,
    Notation,
    ExternalEntity,
    StartNamespace,
    EndNamespace,
    Count
};

struct Charset {
    const char* name;
    char32_t last; ///< A character after this becomes a question mark.
};
inline constexpr Charset charsets[] = {{"UTF-8", 0x10ffff}, {"ISO-8859-1", 0xff}, {"US-ASCII", 0x7f}};

/// Builds the arrays of `xml_parse_into_struct`.
class Outline {
public:
    void open(String* tag, Array* attributes);
    void close(String* tag);
    void add_text(String* text, bool skips_white_space);

    ArrayRc entries, index;

private:
    static constexpr size_t most_levels = 255;

    void add_entry(String* tag, ArrayRc entry);
    ArrayRc& last_entry() { return ArrayRc::in(entries.cell(entries->size() - 1)); }

    std::vector<Rc<String>> open_tags_;
    enum class Latest : uint8_t { Open, Text, Close } latest_ = Latest::Close;
};

struct Parser {
    struct Handler {
        Callable callback;
        Rc<String> method_name; ///< If it was given as a method of the `receiver`.
    };

    /// Without a separator, it knows nothing of namespaces.
    void start(std::optional<char> separator);
    /// Whether all is well so far.
    bool parse(std::string_view data, bool is_final);

    Handler& handler(Event event) { return handlers[static_cast<size_t>(event)]; }
    void visit(ValueVisitor visitor) const;
    ~Parser();

    xmlParserCtxt* context = nullptr;
    std::array<Handler, static_cast<size_t>(Event::Count)> handlers;
    Rc<Object> receiver;
    Outline* outline = nullptr;
    const Charset* charset = charsets;
    int64_t skipped_bytes = 0;
    char separator = 0;
    bool folds_case = true, skips_white_space = false, is_huge = false, is_parsing = false;
};

} // namespace zou::xml
