// Lawrence Philips's Metaphone: a key that English words share if they sound alike.
#include "base/ascii.h"
#include "runtime/builtin.h"

namespace zou {

namespace {

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != letters.npos; }
bool is_vowel(char letter) { return is_among(letter, "AEIOU"); }
bool softens(char letter) { return is_among(letter, "EIY"); }

struct Sound {
    std::string_view key;
    size_t letters = 1; ///< How many it stands for.
};

/// A place in a word in upper case.
struct Place {
    std::string_view word;
    size_t at;

    char operator[](ptrdiff_t offset) const { return at + offset < word.size() ? word[at + offset] : '\0'; }
    bool is(std::string_view letters) const { return word.substr(at).starts_with(letters); }
    Sound itself() const { return {word.substr(at, 1)}; }
};

Sound initial_sound(Place here) {
    if (here.is("AE")) return {"E", 2};
    if (here.is("GN") || here.is("KN") || here.is("PN")) return {"N", 2};
    if (here.is("WR")) return {"R", 2};
    if (here[0] == 'W' && (here[1] == 'H' || is_vowel(here[1]))) return {"W", 2};
    if (here[0] == 'X') return {"S"};
    return is_vowel(here[0]) ? here.itself() : Sound{"", 0};
}

Sound sound_of_c(Place here) {
    if (softens(here[1])) return {here.is("CIA") ? "X" : here[-1] == 'S' ? "" : "S"};
    return here[1] == 'H' ? Sound{"X", 2} : Sound{"K"};
}

Sound sound_of_g(Place here) {
    if (here[1] == 'H') return is_among(here[-3], "BDH") || here[-4] == 'H' ? Sound{""} : Sound{"F", 2};
    if (here[1] == 'N') return {!is_alpha(here[2]) || here.is("GNED") ? "" : "K"};
    return {softens(here[1]) && here[-1] != 'G' ? "J" : "K"};
}

Sound sound_of_t(Place here) {
    if (here.is("TIO") || here.is("TIA")) return {"X"};
    if (here[1] == 'H') return {"0", 2};
    return {here.is("TCH") ? "" : "T"};
}

Sound sound_at(Place here) {
    if (here[0] == here[-1] && here[0] != 'C') return {""};
    switch (here[0]) {
    case 'B': return {here[-1] == 'M' ? "" : "B"};
    case 'C': return sound_of_c(here);
    case 'D': return here[1] == 'G' && softens(here[2]) ? Sound{"J", 2} : Sound{"T"};
    case 'G': return sound_of_g(here);
    case 'H': return {is_vowel(here[1]) && !is_among(here[-1], "CGPST") ? "H" : ""};
    case 'K': return {here[-1] == 'C' ? "" : "K"};
    case 'P': return {here[1] == 'H' ? "F" : "P"};
    case 'Q': return {"K"};
    case 'S': return here[1] == 'H' ? Sound{"X", 2} : Sound{here.is("SIO") || here.is("SIA") ? "X" : "S"};
    case 'T': return sound_of_t(here);
    case 'V': return {"F"};
    case 'W':
    case 'Y': return is_vowel(here[1]) ? here.itself() : Sound{""};
    case 'X': return {"KS"};
    case 'Z': return {"S"};
    default: return is_among(here[0], "FJLMNR") ? here.itself() : Sound{""};
    }
}

Rc<String> metaphone(String* text, int64_t most) {
    if (most < 0) throw_argument_error(2, "must be greater than or equal to 0");
    std::string word = text->data();
    for (char& letter : word) letter = to_upper(letter);
    Place here{word, 0};
    while (here[0] && !is_alpha(here[0])) ++here.at;
    StringBuilder key;
    for (Sound sound = initial_sound(here);; sound = sound_at(here)) {
        key += sound.key;
        here.at += sound.letters;
        if (!here[0] || (most > 0 && key.size() >= static_cast<size_t>(most))) return key.finish();
    }
}

constexpr BuiltinFunction functions[] = {
    function<metaphone>("metaphone(string $string, int $max_phonemes = 0): string").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
