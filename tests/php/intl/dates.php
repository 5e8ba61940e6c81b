<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[date_default_timezone_set('Europe/Paris'), $f = new IntlDateFormatter('de_DE'), $f->format(0), $f->getPattern(), $f->getDateType(), $f->getTimeType(), $f->getCalendar(), $f->getTimeZoneId(), $f->getLocale(), $f->getLocale(1), $f->isLenient(), $f->getErrorMessage()]
[$f = datefmt_create('en_US', 2, -1, 'Asia/Tokyo', null, 'yyyy-MM-dd HH:mm:ss.SSS zzzz'), $f->format(1.5), $f->format('12'), $f->format(new DateTimeImmutable('2020-02-03 04:05:06.789999 UTC')), $f->format(IntlCalendar::fromDateTime('2001-02-03 UTC'))]
[substr($f->format(['tm_year' => 100, 'tm_mon' => 1, 'tm_mday' => 3, 'tm_hour' => 4, 'tm_min' => 5, 'tm_sec' => 6]), 0, 19), $f->format([])]
$f->format(['tm_year' => 'x'])
$f->format(['tm_year' => 1 << 40])
$f->format('x')
$f->format(null)
$f->format(new stdClass)
$f->format(unconstructed('DateTime'))
$f->format(unconstructed('IntlGregorianCalendar'))
[$f->setPattern('d MMM y HH:mm'), $f->parse('3 Feb 2020 04:05'), $at = 2, $f->parse('é 3 Feb 2020 04:05 x', $at), $at, $f->localtime('3 Feb 2020 04:05')['tm_yday'], intdiv($f->parseToCalendar('3 Feb 2020 04:05'), 60)]
[new IntlDateFormatter('en', 0, 0, pattern: 'y-M-d H:m:s')->localtime('2020-7-3 14:05:06'), new IntlDateFormatter('en', 0, 0, 'UTC', pattern: 's.SSS')->parse('1.500')]
[$at = 0, $f->parse('3 x', $at), $at, $f->getErrorCode()]
[$at = 99, $f->parse('3', $at), $at]
[$at = 1 << 40, $f->parse('3', $at), $at]
$f->localtime('x')
$f->parseToCalendar('x')
$f->parse("\xff")
$f->setPattern("\xff")
[$f->parse('31 Feb 2020 00:00'), $f->setLenient(false), $f->isLenient(), $f->parse('31 Feb 2020 00:00')]
[$f->setTimeZone(new DateTimeZone('+05:30')), $f->getTimeZoneId(), $f->setTimeZone(new DateTimeZone('EST')), $f->getTimeZone()->getID(), $f->setTimeZone(null), $f->getTimeZoneId(), $f->setTimeZone('GMT+1'), (clone $f)->format(0)]
[$f->setTimeZone('Nowhere'), $f->getErrorMessage()]
$f->setTimeZone("\xff")
$f->setTimeZone(new DateTimeZone('+25:00'))
[$h = new IntlDateFormatter('en@calendar=hebrew', 1, -1, 'UTC', 0), $h->format(0), $h->getCalendar(), $h->getCalendarObject()->getType(), $h->setCalendar(1), $h->format(0), $h->setCalendar(IntlCalendar::createInstance('Asia/Tokyo', '@calendar=japanese')), $h->getCalendar(), $h->getTimeZoneId(), $h->getCalendarObject()->getType(), $h->setCalendar(null), $h->getTimeZoneId()]
[new IntlDateFormatter('th_TH', 3, -1)->format(0), new IntlDateFormatter('en', 3, -1, null, IntlCalendar::createInstance('Asia/Tokyo'))->getTimeZoneId(), new IntlDateFormatter('en', -2, -2, pattern: 'y')->format(0), new IntlDateFormatter('en', 128, -1)->format(time())]
$h->setCalendar(5)
$h->setCalendar(unconstructed('IntlGregorianCalendar'))
new IntlDateFormatter('en', 9)
datefmt_create('en', 0, 9)
datefmt_create('en', -2, 0)
datefmt_create('en', 0, 0, 'Nowhere')
new IntlDateFormatter('en', 0, 0, 'Nowhere')
datefmt_create('en', 0, 0, null, 5)
new IntlDateFormatter('en', 0, 0, null, 'x')
datefmt_create('en', 0, 0, null, null, "\xff")
datefmt_create('xx')
new IntlDateFormatter('xx')
datefmt_create(str_repeat('x', 200))
$f->__construct('en')
unconstructed('IntlDateFormatter')->format(0)
clone unconstructed('IntlDateFormatter')
[$d = new DateTime('2020-02-03 04:05:06 America/Lima'), IntlDateFormatter::formatObject($d, null, 'de'), datefmt_format_object($d, 3, 'de'), datefmt_format_object($d, [1, -1], 'fr'), datefmt_format_object($d, 'HH VV'), datefmt_format_object(IntlCalendar::fromDateTime($d, '@calendar=buddhist'), 'y', 'en')]
datefmt_format_object($d, 9)
datefmt_format_object($d, [1])
datefmt_format_object($d, [9, 1])
datefmt_format_object($d, [1, 'x'])
datefmt_format_object($d, '')
datefmt_format_object(new stdClass)
datefmt_format_object(1)
datefmt_format_object(unconstructed('IntlGregorianCalendar'))
[$g = new IntlDatePatternGenerator('de'), $g->getBestPattern('yMMMMd'), (clone $g)->getBestPattern('jm'), IntlDatePatternGenerator::create('en_US')->getBestPattern('dMy'), $g->getBestPattern('')]
$g->getBestPattern("\xff")
unconstructed('IntlDatePatternGenerator')->getBestPattern('y')
clone unconstructed('IntlDatePatternGenerator')
$g->__construct('en')
PHP);
