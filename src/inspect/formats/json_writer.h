// Writes JSON whose strings may hold any bytes.
#pragma once

#include "inspect/document.h"
#include "inspect/escaping.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace zou::inspect {

class JsonWriter {
public:
    void value(bool truth) { writer_.Bool(truth); }
    void value(int64_t number) { writer_.Int64(number); }
    void value(uint32_t number) { writer_.Uint(number); }
    void value(std::string_view bytes) {
        const std::string text = as_utf8(bytes);
        writer_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    }
    void value(const char* text) { value(std::string_view(text)); }
    void value(const Fields& fields) {
        object([&] { members(fields); });
    }
    template <class Item> void value(const std::vector<Item>& items) {
        array([&] {
            for (const Item& item : items) value(item);
        });
    }

    void member(std::string_view name, const auto& content) {
        value(name);
        value(content);
    }
    void member_unless_empty(std::string_view name, std::string_view text) {
        if (!text.empty()) member(name, text);
    }
    void members(const Fields& fields) {
        for (const Field& field : fields)
            std::visit([&](const auto& content) { member(field.name, content); }, field.value);
    }
    /// A member that is an array with an object for each item, whose members `write_members` writes.
    void objects(std::string_view name, const auto& items, const auto& write_members) {
        value(name);
        array([&] {
            for (const auto& item : items) object([&] { write_members(item); });
        });
    }

    void object(const auto& write_members) {
        writer_.StartObject();
        write_members();
        writer_.EndObject();
    }
    void array(const auto& write_items) {
        writer_.StartArray();
        write_items();
        writer_.EndArray();
    }

    std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

private:
    rapidjson::StringBuffer buffer_;
    rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

} // namespace zou::inspect
