#include "ext/calendar/hebrew.h"

#include <algorithm>
#include <string_view>

namespace zou::calendar {

namespace {

constexpr std::u16string_view months[] = {u"תשרי", u"חשון", u"כסלו", u"טבת",  u"שבט", u"אדר א'", u"אדר ב'",
                                          u"ניסן", u"אייר", u"סיון", u"תמוז", u"אב",  u"אלול"};

/// The letters for 1 to 9, for 10 to 90, and for 100 to 400.
constexpr std::u16string_view ones = u"אבגדהוזחט", tens = u"יכלמנסעפצ", hundreds = u"קרשת";

std::u16string numeral(int64_t number, int64_t flags) {
    std::u16string thousands, rest;
    if (number >= 1000) {
        thousands = ones[number / 1000 - 1];
        thousands.append(flags & marks_thousands ? u"'" : u"").append(flags & names_thousands ? u" אלפים " : u"");
    }
    for (number %= 1000; number >= 100; number -= 100 * std::min<int64_t>(number / 100, 4))
        rest += hundreds[std::min<int64_t>(number / 100, 4) - 1];
    // 15 and 16 are written as 9 and the rest, so as not to spell a name of God.
    const bool starts_with_nine = number == 15 || number == 16;
    if (number >= 10) rest += starts_with_nine ? ones[8] : tens[number / 10 - 1];
    if (const int64_t last = starts_with_nine ? number - 9 : number % 10) rest += ones[last - 1];
    if ((flags & marks_numbers) && !rest.empty())
        rest.size() == 1 ? rest.append(u"'") : rest.insert(rest.size() - 1, u"\"");
    return thousands + rest;
}

} // namespace

std::string to_hebrew(Date date, int64_t flags) {
    const std::u16string_view month =
        date.month == 7 && !is_jewish_leap_year(date.year) ? u"אדר" : months[date.month - 1];
    std::string text;
    const std::u16string letters =
        numeral(date.day, flags) + u" " + std::u16string(month) + u" " + numeral(date.year, flags);
    for (const char16_t letter : letters) text += static_cast<char>(letter < 0x80 ? letter : letter - u'א' + 0xe0);
    return text;
}

} // namespace zou::calendar
