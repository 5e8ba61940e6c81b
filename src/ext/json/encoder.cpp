// From values to JSON.
#include "base/scope_exit.h"
#include "ext/json/json.h"
#include "ext/standard/byte_blocks.h"
#include "ext/standard/object_views.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/conversions.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <vector>

namespace zou::json {

namespace {

/// The length of the start of `text` that is written as it is, whatever the flags.
ZOU_INLINE size_t plain_size(std::string_view text) {
    for (size_t start = 0;; start += block_size) {
        // The padding after the end counts as a control byte, and so does a byte that is not ASCII, being negative.
        const __m128i bytes = first_block({text.data() + start, text.size() - start});
        __m128i special = _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '));
#pragma unroll
        for (const char byte : {'"', '\\', '/', '<', '>', '&', '\''})
            special |= _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
        if (const unsigned places = _mm_movemask_epi8(special)) return start + std::countr_zero(places);
    }
}

/// The objects that are being encoded, in any call. They are not marked, since `jsonSerialize` may dump them.
class OpenObjects {
public:
    bool has(Object* object) const {
        return std::ranges::find(first_, object) != first_.end() || (!rest_.empty() && rest_.contains(object));
    }
    void add(Object* object) { first_.size() < few ? first_.push_back(object) : void(rest_.insert(object)); }
    void remove(Object* object) {
        if (!rest_.empty() && rest_.erase(object)) return;
        // It is the last, unless fibers interleave.
        first_.erase(std::find(first_.rbegin(), first_.rend(), object).base() - 1);
    }

private:
    /// A search of so many is quicker than hashing.
    static constexpr size_t few = 64;

    std::vector<Object*> first_;
    std::unordered_set<Object*> rest_;
};
constexpr RequestLocal<OpenObjects> open_objects;

/// Each step returns whether to go on.
class Encoder {
public:
    Encoder(StringBuilder& out, int64_t flags, int64_t most_depth)
        : out_(out), flags_(flags), most_depth_(most_depth) {}

    Error error = Error::None;

    /// Inline, so that only arrays and objects cost a call.
    ZOU_INLINE bool put(Value value) {
        value = value.deref();
        switch (value.tag) {
        case Tag::Bool: value.as_bool() ? out_ += "true" : out_ += "false"; return true;
        case Tag::Int: out_.append_int(value.as_int()); return true;
        case Tag::Float: return put_float(value.as_float(), flags_ & PreserveZeroFraction);
        case Tag::String:
            return ((flags_ & NumericCheck) && put_number_in(value.as_string()->view())) ||
                   put_string(value.as_string()->view(), "null");
        case Tag::Array: return put_array(value.as_array());
        case Tag::Object: return put_object(value.as_object());
        case Tag::Resource: return fail(Error::UnsupportedType, "null");
        default: out_ += "null"; return true;
        }
    }

private:
    bool fail(Error reason, std::string_view stand_in) {
        error = reason;
        out_ += stand_in;
        return flags_ & PartialOutput;
    }

    bool put_float(double number, bool keeps_fraction) {
        if (!std::isfinite(number)) return fail(Error::InfOrNan, "0"), true;
        std::string text = format_float(number, settings.serialize_precision);
        std::replace(text.begin(), text.end(), 'E', 'e');
        out_ += text;
        if (keeps_fraction && text.find('.') == not_found) out_ += ".0";
        return true;
    }

    [[gnu::noinline]] bool put_number_in(std::string_view text) {
        const NumericPrefix prefix = parse_numeric_prefix(text);
        if (!prefix.is_numeric() || (prefix.number.is_float() && std::isinf(prefix.number.as_float()))) return false;
        return put(prefix.number);
    }

    void put_unit(char32_t unit) {
        out_ += "\\u";
        for (const int shift : {12, 8, 4, 0}) out_ += "0123456789abcdef"[unit >> shift & 15];
    }

    void put_wide(char32_t codepoint) {
        const bool is_line_end = (codepoint | 1) == 0x2029 && !(flags_ & UnescapedLineTerminators);
        if ((flags_ & UnescapedUnicode) && !is_line_end) return append_utf8(out_, codepoint);
        if (codepoint >= 0x10000) put_unit(0xd800 | (codepoint - 0x10000) >> 10);
        put_unit(codepoint >= 0x10000 ? 0xdc00 | (codepoint & 0x3ff) : codepoint);
    }

    void put_special(char byte) {
        const int64_t hex_flag = byte == '"'    ? HexQuote
                                 : byte == '&'  ? HexAmpersand
                                 : byte == '\'' ? HexApostrophe
                                                : HexTag;
        const size_t letter = escaped_bytes.find(byte);
        if (byte >= ' ' && byte != '/' && byte != '\\' && (flags_ & hex_flag)) {
            append_hex_escape(out_, "\\u00", byte);
        } else if (letter != not_found && !(byte == '/' && (flags_ & UnescapedSlashes))) {
            (out_ += '\\') += escape_letters[letter];
        } else if (byte < ' ') {
            put_unit(byte);
        } else {
            out_ += byte;
        }
    }

    ZOU_INLINE bool put_string(std::string_view text, std::string_view stand_in) {
        if (plain_size(text) < text.size()) return put_escaped(text, stand_in);
        char* const quoted = out_.extend(text.size() + 2);
        *quoted = *copy_bytes(quoted + 1, text) = '"';
        return true;
    }

    bool put_escaped(std::string_view text, std::string_view stand_in) {
        const size_t start = out_.size();
        out_ += '"';
        for (size_t at = 0;;) {
            const size_t plain = at;
            at += plain_size({text.data() + at, text.size() - at});
            out_ += {text.data() + plain, at - plain};
            if (at == text.size()) break;
            if (!(text[at] & 0x80)) {
                put_special(text[at++]);
            } else if (const char32_t codepoint = read_utf8_leniently(text, at); codepoint != invalid_codepoint) {
                put_wide(codepoint);
            } else if (!(flags_ & (IgnoreInvalidUtf8 | SubstituteInvalidUtf8))) {
                out_.truncate(start);
                return fail(Error::Utf8, stand_in);
            } else if (!(flags_ & IgnoreInvalidUtf8)) {
                put_wide(0xfffd);
            }
        }
        out_ += '"';
        return true;
    }

    void break_line() {
        if (flags_ & PrettyPrint) (out_ += '\n').append_repeated(' ', 4 * depth_);
    }

    [[gnu::noinline]] bool put_entries(const Array* entries, bool is_list, bool hides_mangled) {
        out_ += is_list ? '[' : '{';
        // Without partial output the verdict is known, and going deeper would only cost time.
        if (++depth_ > most_depth_ + 1000 && !fail(Error::Depth, "")) return false;
        bool is_empty = true;
        for (const auto [key, value] : *entries) {
            if (hides_mangled && key.is_string() && key.as_string()->view().starts_with('\0')) continue;
            if (!std::exchange(is_empty, false)) out_ += ',';
            break_line();
            if (!is_list) {
                if (key.is_int()) {
                    (out_ += '"').append_int(key.as_int());
                    out_ += '"';
                } else if (!put_string(key.as_string()->view(), "\"\"")) {
                    return false;
                }
                flags_& PrettyPrint ? out_ += ": " : out_ += ':';
            }
            if (!put(value)) return false;
        }
        if (depth_-- > most_depth_ && !fail(Error::Depth, "")) return false;
        if (!is_empty) break_line();
        out_ += is_list ? ']' : '}';
        return true;
    }

    bool put_array(Array* array) {
        const Visit visit(array);
        if (visit.is_repeated()) return fail(Error::Recursion, "null");
        return put_entries(array, array->is_list() && !(flags_ & ForceObject), false);
    }

    bool put_properties(Object* object) {
        // Hooks run, unless a built-in class shows something else.
        const bool has_view = object->klass->handlers && object->klass->handlers->properties_view;
        return put_entries(has_view ? exported_properties(object) : visible_properties(object, nullptr), false, true);
    }

    [[gnu::noinline]] bool put_object(Object* object) {
        const bool is_custom = object->klass->is_a(builtin_class<"JsonSerializable">());
        if (!is_custom && is_enum_case(object)) {
            return enum_case_value(object).is_undef() ? fail(Error::NonBackedEnum, "0") : put(enum_case_value(object));
        }
        if (open_objects->has(object)) return fail(Error::Recursion, "null");
        check_stack();
        open_objects->add(object);
        const ScopeExit close([held = Rc(object)] { open_objects->remove(held); });
        if (!is_custom) return put_properties(object);
        const Owned result = call_method(object, object->klass->methods.find("jsonserialize"_s));
        return result.is_object() && result.as_object() == object ? put_properties(object) : put(result);
    }

    StringBuilder& out_;
    int64_t flags_, most_depth_, depth_ = 0;
};

} // namespace

Error encode(StringBuilder& out, Value value, int64_t flags, int64_t most_depth) {
    Encoder encoder(out, flags, most_depth);
    encoder.put(value);
    return encoder.error;
}

} // namespace zou::json
