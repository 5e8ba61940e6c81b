// Character sets that need a table. The C library knows the characters, and is asked once for each.
#pragma once

#include "ext/mbstring/codecs/codec.h"

#include <map>
#include <string>
#include <vector>

namespace zou::mbstring {

/// A code is the bytes of a character, read as a big-endian number.
using Code = uint32_t;
constexpr Code no_code = 0xffffffff;

struct CharacterSet {
    enum Shape : uint8_t { Plain, EucJp, EucTw, Gb18030, Utf8 };

    const char* iconv_name;
    const char* changes = ""; ///< In the notation of "code_table_changes.def".
    /// The bytes that start a longer code, as the first and the last of each range.
    std::string_view leads;
    Shape shape = Plain; ///< Which codes are longer than two bytes.
};

class CodeTable {
public:
    /// It lasts for the process.
    static CodeTable& of(const Encoding& encoding);

    size_t size_from_lead(unsigned char lead) const { return sizes_[lead]; }
    /// `invalid_codepoint` if the code means nothing. What stands for a sequence is above `last_codepoint`.
    ZOU_INLINE char32_t character_of(Code code) {
        return code < cached && characters_[code] ? characters_[code] : look_up_character(code);
    }
    ZOU_INLINE Code code_of(char32_t c) { return c < cached && codes_[c] ? codes_[c] : look_up_code(c); }

    /// Writes what the code means.
    ZOU_INLINE void put(Code code, Decoding& result) {
        const char32_t c = character_of(code);
        if (c <= last_codepoint || c == invalid_codepoint) return result.put(c);
        result.out += sequences_[c - last_codepoint - 1];
    }

    /// Calls `put_code(code, character)`, which may refuse, for each character or sequence.
    template <class Put> void put_codes(std::string_view decoded, Substitution& substitution, const Put& put_code) {
        const auto put = [&](char32_t c) { return put_code(code_of(c), c); };
        for (size_t at = 0; !sequences_.empty() && at < decoded.size();) {
            const auto [size, code] = sequence_at(decoded.substr(at));
            if (size) {
                put_all(decoded.substr(0, at), substitution, put);
                if (!put_code(code, invalid_codepoint)) {
                    for (const size_t end = at + size; at < end;)
                        substitute(read_character(decoded, at), substitution, put);
                    at -= size;
                }
                decoded.remove_prefix(std::exchange(at, 0) + size);
            } else {
                read_character(decoded, at);
            }
        }
        put_all(decoded, substitution, put);
    }

private:
    static constexpr uint32_t cached = 0x10000;

    explicit CodeTable(const CharacterSet& set);
    void apply_changes();
    void change(char direction, Code code, char32_t c);
    char32_t look_up_character(Code code);
    Code look_up_code(char32_t c);
    /// The size and the code of the longest sequence that `decoded` starts with; zeros if there is none.
    /// MacJapanese announces sequences with a hint, and the start of an unfinished one has `no_code`.
    std::pair<size_t, Code> sequence_at(std::string_view decoded) const;

    const CharacterSet& set_;
    uint8_t sizes_[256];
    char32_t* characters_; ///< By code; zero until known.
    Code* codes_;          ///< By character; zero until known.
    std::map<Code, char32_t> changed_characters_;
    std::map<char32_t, Code> changed_codes_;
    std::vector<std::string> sequences_;
    std::map<std::string, Code, std::less<>> sequence_codes_;
};

} // namespace zou::mbstring
