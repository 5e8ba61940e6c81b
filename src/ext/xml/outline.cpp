#include "ext/xml/parser.h"

namespace zou::xml {

void Outline::add_entry(String* tag, ArrayRc entry) {
    Value& positions = index.cell(Key::verbatim(tag));
    if (positions.is_null()) replace(positions, ArrayRc());
    ArrayRc::in(positions).append(entries->size());
    entries.append(std::move(entry));
}

void Outline::open(String* tag, Array* attributes) {
    open_tags_.emplace_back(tag);
    if (open_tags_.size() == most_levels + 1) function_warning("Maximum depth exceeded - Results truncated");
    if (open_tags_.size() > most_levels) return;
    ArrayRc entry = ArrayRc::map(4);
    entry.set("tag"_s, tag);
    entry.set("type"_s, "open"_s);
    entry.set("level"_s, open_tags_.size());
    if (!attributes->is_empty()) entry.set("attributes"_s, attributes);
    add_entry(tag, std::move(entry));
    latest_ = Latest::Open;
}

void Outline::close(String* tag) {
    if (latest_ == Latest::Open) {
        last_entry().set("type"_s, "complete"_s);
    } else {
        ArrayRc entry = ArrayRc::map(3);
        entry.set("tag"_s, tag);
        entry.set("type"_s, "close"_s);
        entry.set("level"_s, open_tags_.size());
        add_entry(tag, std::move(entry));
    }
    latest_ = Latest::Close;
    if (!open_tags_.empty()) open_tags_.pop_back();
}

void Outline::add_text(String* text, bool skips_white_space) {
    if (Value* value = latest_ == Latest::Close ? nullptr : last_entry().existing_cell("value"_s)) {
        String* joined = value->as_string();
        String::append(joined, text->view());
        *value = joined;
        return;
    }
    if (skips_white_space && text->view().find_first_not_of(" \t\n") == std::string_view::npos) return;
    if (latest_ == Latest::Open) return last_entry().set("value"_s, text);
    if (open_tags_.empty() || open_tags_.size() > most_levels) return;
    ArrayRc entry = ArrayRc::map(4);
    entry.set("tag"_s, open_tags_.back());
    entry.set("value"_s, text);
    entry.set("type"_s, "cdata"_s);
    entry.set("level"_s, open_tags_.size());
    add_entry(open_tags_.back(), std::move(entry));
    latest_ = Latest::Text;
}

} // namespace zou::xml
