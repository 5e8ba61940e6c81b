<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[date_default_timezone_set('Europe/Paris'), $z = IntlTimeZone::createTimeZone('Europe/Lisbon'), $z->getID(), $z->getRawOffset(), $z->getDSTSavings(), $z->useDaylightTime(), $z->getOffset(1593561600000, false, $raw, $dst), $raw, $dst, $z->toDateTimeZone()->getName(), $z->hasSameRules(intltz_create_time_zone('Portugal'))]
array_map(fn($style) => $z->getDisplayName(true, $style, 'en_GB'), range(1, 8))
$z->getDisplayName(false, 9)
[(array) $z, print_r(IntlTimeZone::getGMT(), true), IntlTimeZone::getUnknown()->getID(), intltz_create_time_zone('Nowhere')->getID(), intltz_create_time_zone('GMT+5:30')->toDateTimeZone()->getName(), intltz_get_gmt()->toDateTimeZone()->getName(), intltz_from_date_time_zone(new DateTimeZone('-01:30'))->getID()]
[$z == clone $z, $z == IntlTimeZone::getGMT()]
$z < IntlTimeZone::getGMT()
IntlTimeZone::getUnknown()->toDateTimeZone()
intltz_create_time_zone("\xff")
intltz_from_date_time_zone(unconstructed('DateTimeZone'))
intltz_from_date_time_zone(new DateTimeZone('CEST'))
[intltz_count_equivalent_ids('Europe/Lisbon'), intltz_get_equivalent_id('Europe/Lisbon', 1), intltz_get_equivalent_id('Europe/Lisbon', 9), intltz_get_canonical_id('Portugal', $system), $system, intltz_get_canonical_id('GMT+1', $system), $system, intltz_get_region('Europe/Lisbon'), intltz_get_windows_id('Europe/Lisbon'), intltz_get_id_for_windows_id('Romance Standard Time', 'BE'), strlen(intltz_get_tz_data_version())]
intltz_get_canonical_id('Nowhere')
intltz_get_region('Nowhere')
intltz_get_region("\xff")
intltz_get_windows_id('Nowhere')
intltz_get_id_for_windows_id('Nowhere')
intltz_get_equivalent_id('UTC', 1 << 40)
[iterator_to_array(intltz_create_enumeration('NL')), iterator_to_array(intltz_create_enumeration(20700000)), iterator_to_array(intltz_create_time_zone_id_enumeration(1, 'PT', 0)), iterator_count(intltz_create_enumeration()) > 500]
[$i = intltz_create_enumeration('NL'), $i->valid(), $i->key(), $i->rewind(), $i->key(), $i->current(), $i->next(), $i->valid(), $i->key()]
intltz_create_time_zone_id_enumeration(9)
intltz_create_time_zone_id_enumeration(0, null, 1 << 40)
intltz_create_enumeration(1 << 40)
new IntlIterator()->valid()
unconstructed('IntlTimeZone')->getID()
[print_r(unconstructed('IntlTimeZone'), true), clone unconstructed('IntlTimeZone')]
[$c = IntlCalendar::createInstance('UTC', 'de_DE'), $c->setTime(1580702706789), array_map($c->get(...), range(0, 22)), $c->getType(), $c->getLocale(1), $c->getTimeZone()->getID(), $c->toDateTime()->format('c u e')]
print_r($c, true)
[$c->add(2, 1), $c->roll(5, -4), $c->get(5), $c->roll(5, true), $c->getTime(), $c->fieldDifference(1680702706789, 1), $c->get(1), $c->inDaylightTime(), $c->isWeekend(), $c->isWeekend(86400000 * 2)]
array_map(fn($name) => $c->$name(5), ['getActualMaximum', 'getActualMinimum', 'getMaximum', 'getMinimum', 'getLeastMaximum', 'getGreatestMinimum', 'getDayOfWeekType', 'isSet'])
[$c->getFirstDayOfWeek(), $c->getMinimalDaysInFirstWeek(), $c->getWeekendTransition(1), $c->isLenient(), $c->getRepeatedWallTimeOption(), $c->setSkippedWallTimeOption(2), $c->getSkippedWallTimeOption(), $c->setFirstDayOfWeek(3), $c->setMinimalDaysInFirstWeek(2)]
[$e = clone $c, $e->equals($c), $c->equals(IntlCalendar::createInstance()), $e->isEquivalentTo($c), $e->set(1, 2000), $e->before($c), $e->after($c), $e->clear(), $e->isSet(1), $e->setDate(2001, 1, 3), $e->getTime(), $e->setDateTime(2001, 1, 3, 4, 5), $e->setTimeZone('Asia/Tokyo'), $e->getTime(), $e->setTimeZone(null), $e->getTimeZone()->getID()]
[$e->set(2001, 1, 3, 4, 5, 6), $e->getTime(), intlcal_set($e, 1, 2002)]
$e->set(2001, 1, 3, 4)
$e->set(99, 1)
$e->setDate(1 << 40, 1, 1)
[$e->setLenient(false), $e->set(2, 20), $e->get(2), $e->getErrorCode()]
$e->getTime()
$e->add(1, 1)
$c->get(99)
intlcal_add($c, 1, 1 << 40)
$c->getDayOfWeekType(9)
$c->getWeekendTransition(3)
$c->setMinimalDaysInFirstWeek(9)
$c->setRepeatedWallTimeOption(2)
$c->setSkippedWallTimeOption(3)
$c->getLocale(5)
$c->equals(unconstructed('IntlGregorianCalendar'))
IntlCalendar::createInstance('Nowhere')
IntlCalendar::fromDateTime('nonsense')
IntlCalendar::fromDateTime(unconstructed('DateTime'))
[IntlCalendar::createInstance(null, '@calendar=persian'), IntlCalendar::createInstance(null, 'th_TH'), IntlCalendar::fromDateTime('2020-01-01 00:00:00.5 +02:00')->getTime(), in_array('de', intlcal_get_available_locales()), iterator_to_array(intlcal_get_keyword_values_for_locale('calendar', 'th_TH', true)), abs(intlcal_get_now() / 1000 - time()) < 60]
[$g = new IntlGregorianCalendar('Asia/Tokyo', 'th_TH'), $g->getType(), $g->isLeapYear(1900), $g->isLeapYear(1500), $g->getGregorianChange(), $g->setGregorianChange(-INF), $g->isLeapYear(1500), new IntlGregorianCalendar()->getTimeZone()->getID()]
[IntlGregorianCalendar::createFromDate(2020, 1, 3)->getTime(), IntlGregorianCalendar::createFromDateTime(2020, 1, 3, 4, 5, 6)->getTime(), new IntlGregorianCalendar(2020, 1, 3, 4, 5)->getTime(), intlgregcal_create_instance(2020, 1, 3)->getTime()]
new IntlGregorianCalendar(1, 2, 3, 4)
new IntlGregorianCalendar('Nowhere')
new IntlGregorianCalendar([])
$g->__construct()
unconstructed('IntlGregorianCalendar')->get(1)
clone unconstructed('IntlGregorianCalendar')
PHP);
