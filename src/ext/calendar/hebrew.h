// Jewish dates in Hebrew letters.
#pragma once

#include "ext/calendar/calendars.h"

#include <string>

namespace zou::calendar {

enum HebrewFlag : int64_t { marks_thousands = 2, names_thousands = 4, marks_numbers = 8 };

/// In ISO-8859-8, for a year from 1 to 9999.
std::string to_hebrew(Date date, int64_t flags);

} // namespace zou::calendar
