// What the tokenizer of HTML gives to the tree builder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace zou::dom::html {

// clang-format off
#define ZOU_HTML_TAGS \
    A, Address, Annotation_xml, Applet, Area, Article, Aside, B, Base, Basefont, Bgsound, Big, Blockquote, Body, Br, \
    Button, Caption, Center, Code, Col, Colgroup, Dd, Desc, Details, Dialog, Dir, Div, Dl, Dt, Em, Embed, Fieldset, \
    Figcaption, Figure, Font, Footer, ForeignObject, Form, Frame, Frameset, H1, H2, H3, H4, H5, H6, Head, Header, \
    Hgroup, Hr, Html, I, Iframe, Image, Img, Input, Keygen, Li, Link, Listing, Main, Malignmark, Marquee, Math, Menu, \
    Meta, Mglyph, Mi, Mn, Mo, Ms, Mtext, Nav, Nobr, Noembed, Noframes, Noscript, Object, Ol, Optgroup, Option, P, \
    Param, Plaintext, Pre, Rb, Rp, Rt, Rtc, Ruby, S, Script, Search, Section, Select, Small, Source, Span, Strike, \
    Strong, Style, Sub, Summary, Sup, Svg, Table, Tbody, Td, Template, Textarea, Tfoot, Th, Thead, Title, Tr, Track, \
    Tt, U, Ul, Var, Wbr, Xmp
// clang-format on

/// The names that the parser has rules for. It numbers the others as it meets them, from `Other` on.
enum TagId : uint32_t { ZOU_HTML_TAGS, Other };

/// `name` is in lower case.
TagId known_tag(std::string_view name);
std::string_view name_of(TagId known);

constexpr bool is_any(TagId tag, auto... candidates) { return ((tag == candidates) || ...); }
constexpr bool is_heading(TagId tag) { return tag >= H1 && tag <= H6; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\f' || c == '\r'; }

inline constexpr std::string_view replacement_character = "\xef\xbf\xbd";

struct Attribute {
    std::string name, value;
};

struct Token {
    enum Kind : uint8_t { Characters, StartTag, EndTag, Comment, Doctype, End };

    Kind kind = End;
    TagId tag = Other;
    std::string data; ///< The characters, the comment, or the name.
    std::vector<Attribute> attributes;
    bool closes_itself = false, forces_quirks = false;
    std::optional<std::string> public_id, system_id;
    size_t start = 0, end = 0; ///< Where `data` stands in the input.

    bool opens(auto... tags) const { return kind == StartTag && is_any(tag, tags...); }
    bool closes(auto... tags) const { return kind == EndTag && is_any(tag, tags...); }
    /// Null if there is no such attribute.
    const std::string* attribute(std::string_view name) const;
};

/// A parse error, by the name that PHP gives it.
struct Problem {
    const char* name;
    size_t start, end;
    bool is_of_tree;
};

} // namespace zou::dom::html
