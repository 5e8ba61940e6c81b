// What the classes for calendars, zones and dates share. A zone is passed as its identifier.
#pragma once

#include "ext/date/time_zone.h"
#include "ext/intl/icu.h"

#include <unicode/ucal.h>

namespace zou::intl {

using CalendarHandle = Handle<UCalendar, ucal_close>;

Text zone_id_of(const date::TimeZone& zone);
/// Of an IntlTimeZone, a DateTimeZone or a string. Null stands for PHP's default zone.
Text zone_id_of(Value zone);
Text zone_id_of(const UCalendar* calendar);
Rc<Object> make_zone(const Text& id);
Rc<Object> make_date_time_zone(const Text& id);
/// What `var_dump` shows of an IntlTimeZone.
ArrayRc describe_zone(Object* zone);

CalendarHandle open_calendar(const Text& zone, const std::string& locale, UCalendarType type);
CalendarHandle copy_of(const UCalendar* calendar);
void set_zone(UCalendar* calendar, const Text& zone);
Rc<Object> make_calendar(CalendarHandle calendar);
bool is_calendar(Value value);
/// That of an IntlCalendar, or null if its constructor has not run.
UCalendar* calendar_of(Object* object);

/// Milliseconds since 1970, from seconds, a DateTimeInterface or an IntlCalendar.
UDate instant_of(Value value);

} // namespace zou::intl
