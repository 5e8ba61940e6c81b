// The encodings of mbstring. Its functions decode text to the form of "characters.h", and encode the result.
#pragma once

#include "ext/mbstring/characters.h"

#include <span>

namespace zou::mbstring {

struct Codec;
struct CharacterSet;

struct Encoding {
    enum Trait : uint16_t {
        AsciiCompatible = 1, ///< Text of bytes below 128 is the same as in ASCII.
        HasShifts = 2,       ///< What a byte means depends on those before it.
        ForTransfer = 4,     ///< It is no character set, and is deprecated.
        LittleEndian = 8,
        ReadsByteOrderMark = 16,
        TakesAnyNumber = 32, ///< UCS rather than UTF.
    };

    std::string_view name;
    std::string_view mime_name;
    std::string_view aliases; ///< Separated by spaces.
    const Codec* codec;
    uint16_t traits = 0;
    uint8_t unit = 0; ///< The bytes in each character, if that is fixed.
    const CharacterSet* characters = nullptr;

    bool is(uint16_t trait) const { return (traits & trait) != 0; }
    bool is_utf8() const;
    bool is_utf16() const;
    /// Whether the first byte of a character tells its size, which `size_from_lead` then gives.
    bool has_telling_leads() const;
    size_t size_from_lead(unsigned char lead) const;
};

/// What is written for malformed input, and for characters that an encoding lacks.
struct Substitution {
    enum Mode : uint8_t { Character, None, Long, Entity };
    Mode mode = Character;
    char32_t character = '?';
    int64_t count = 0; ///< How often it was needed.
};

std::span<const Encoding> all_encodings();
/// By name, MIME name or alias, in any case. Null if there is none.
const Encoding* find_encoding(std::string_view name);
template <StringLiteral name> const Encoding& encoding_named() {
    static const Encoding* const encoding = find_encoding(name.bytes);
    return *encoding;
}

/// `is_valid` also notes faults that decoding overlooks, such as a shift that is never undone.
Rc<String> decode_slowly(std::string_view text, const Encoding& from, bool* is_valid = nullptr);
/// The same string if it needs no conversion.
Rc<String> decode(String* text, const Encoding& from);
bool is_well_formed(String* text, const Encoding& encoding);
Rc<String> encode(Rc<String> decoded, const Encoding& to, Substitution& substitution);
/// The size of the longest start of `decoded` that takes at most `room`, as `measure` counts its encoded form.
size_t fitting_size(std::string_view decoded, const Encoding& to, size_t room,
                    FunctionRef<size_t(std::string_view)> measure);

} // namespace zou::mbstring
