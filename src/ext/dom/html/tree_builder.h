// The section "Tree construction" of the HTML Standard, whose terms the names here follow.
#pragma once

#include "ext/dom/html/open_elements.h"
#include "ext/dom/html/parser.h"
#include "ext/dom/html/tokenizer.h"
#include "ext/dom/modern/model.h"

namespace zou::dom::html {

bool asks_for_quirks(const Token& doctype);

class TreeBuilder {
public:
    /// `root` is an empty document for `build`, and an empty fragment for `build_within`.
    TreeBuilder(xmlNode* root, std::string_view input, const Options& options);

    void build();
    void build_within(xmlNode* context);

private:
    /// An insertion mode is the function that has its rules.
    using Mode = void (TreeBuilder::*)(Token&);
    using Self = TreeBuilder;

    struct Place {
        xmlNode *parent, *next = nullptr;
    };
    /// An active formatting element, or without a node a marker.
    struct Formatting {
        xmlNode* node = nullptr;
        TagId tag = Other;
        size_t likeness = 0; ///< A hash of the attributes, in any order.
    };

    // The names of errors that several rules report.
    static constexpr const char* unexpected = "unexpected-token";
    static constexpr const char* unexpected_end_tag = "unexpected-closed-token";
    static constexpr const char* left_open = "unexpected-element-in-open-elements-stack";
    static constexpr const char* not_open = "missing-element-in-open-elements-stack";

    // tree_builder.cpp
    void run();
    void reprocess_in(Mode mode) { mode_ = mode, reprocesses_ = true; }
    void reset_mode();
    void complain(const char* name);
    /// PHP does so only for a few elements, on which the standard allows it.
    void complain_of_solidus(const Token& token) {
        if (token.closes_itself) complain("non-void-html-element-start-tag-with-trailing-solidus");
    }
    /// Counts work that the size of the input does not bound, and throws when there has been too much.
    void spend(size_t steps);
    xmlNs* namespace_for(Space space);
    void number_line(xmlNode* node);
    Place place_in(const OpenElement& target);
    xmlNode* make_element(const Token& token, Space space);
    void add_attributes(xmlNode* element, const Token& token, Space space);
    void add_missing_attributes(xmlNode* element, const Token& token);
    void insert(const OpenElement& element);
    xmlNode* insert(const Token& token);
    xmlNode* insert_implied(TagId tag);
    void insert_void(const Token& token) { insert(token), open_.pop(); }
    void insert_with_text(const Token& token, Tokenizer::Content content);
    void insert_text(std::string_view text);
    void insert_comment(const Token& token, xmlNode* parent = nullptr);
    int position_of(const xmlNode* node);
    void remove_from_stack(const xmlNode* node);
    void generate_implied_end_tags(TagId except = Other);
    /// Pops the innermost element of that name, and complains if more than implied end tags were missing.
    void close(TagId tag);

    // outer_modes.cpp
    void initial(Token& token);
    void before_html(Token& token);
    void before_head(Token& token);
    void in_head(Token& token);
    void in_head_noscript(Token& token);
    void after_head(Token& token);
    void in_text(Token& token);
    void in_template(Token& token);
    void after_body(Token& token);
    void in_frameset(Token& token);
    void after_frameset(Token& token);
    void after_after_body(Token& token);
    void after_after_frameset(Token& token);
    void close_template();
    static bool belongs_in_head(const Token& token);
    /// Splits off the white space that a token of characters starts with.
    static std::string take_blanks(Token& token);

    // body_mode.cpp
    void in_body(Token& token);
    void characters_in_body(Token& token);
    void start_tag_in_body(Token& token);
    void start_outer_element(Token& token);
    void start_list_item(Token& token);
    void start_control(Token& token);
    void end_tag_in_body(Token& token);
    void end_form();
    void end_other_element(TagId tag);
    void close_paragraph();
    static bool is_hidden_input(const Token& token);

    // formatting.cpp
    void start_formatting(Token& token);
    /// These two give a position in the list, or -1. The first looks no further than the last marker.
    int find_formatting(TagId tag);
    int find_formatting(const xmlNode* node);
    void clear_formatting_to_marker();
    xmlNode* clone(const xmlNode* element);
    void reconstruct_formatting();
    void run_adoption_agency(TagId tag);
    void adopt_block(int entry, int position);

    // table_modes.cpp
    void in_table(Token& token);
    void in_table_text(Token& token);
    void in_caption(Token& token);
    void in_column_group(Token& token);
    void in_table_body(Token& token);
    void in_row(Token& token);
    void in_cell(Token& token);
    void foster(Token& token);
    void clear_stack_to(auto... tags) { open_.pop_from(open_.innermost(Html, Template, tags...) + 1); }

    // foreign_content.cpp
    const OpenElement& adjusted_current() const { return context_ && open_.size() == 1 ? *context_ : open_.current(); }
    bool is_for_foreign_content(const Token& token) const;
    void in_foreign_content(Token& token);
    void insert_foreign(Token& token, Space space);
    static bool takes_html(const OpenElement& element);
    /// The namespace of an attribute of a foreign element, whose name loses its prefix. Null for most.
    xmlNs* split_namespace(std::string_view& name);

    xmlNode* root_;
    xmlDoc* document_;
    std::string_view input_;
    Options options_;
    Tokenizer tokenizer_;
    Token token_;

    Mode mode_ = &Self::initial, original_mode_ = nullptr;
    std::vector<Mode> template_modes_;
    OpenElements open_;
    std::vector<Formatting> formatting_;
    std::optional<OpenElement> context_;
    xmlNode *head_ = nullptr, *form_ = nullptr;
    bool reprocesses_ = false, allows_frameset_ = true, fosters_ = false, skips_line_feed_ = false;
    bool is_last_token_ = false; ///< It reaches the end of the input, and PHP reports no errors for it.
    std::string table_text_;

    std::array<xmlNs*, 3> namespaces_{};
    std::vector<xmlNode*> implied_; ///< Of `html`, `head` and `body`.
    NodeRef replaced_body_;
    /// The content of the texts that have been added to. libxml2 would measure and copy it each time.
    std::unordered_map<xmlNode*, std::string> grown_texts_;
    size_t steps_left_;
    size_t counted_to_ = 0, line_ = 1;
};

} // namespace zou::dom::html
