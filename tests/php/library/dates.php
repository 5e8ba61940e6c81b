<?php
// Reading, moving and printing dates.
require __DIR__ . '/check.inc';

check(<<<'CODE'
date("D, d M Y H:i:s e T N jS z W o t L B \\Y", 1709210096)
array_map(fn($text) => date("c", strtotime($text, 1709210096)), ["tomorrow noon", "+1 year", "last day of next month", "first monday of january 2025", "next friday", "monday this week", "3 weekdays ago", "2001-12-14t21:59:43.10-05:00", "Sat, 13 Mar 2010 11:30:59 EST", "10/3", "May 5th, 2020 4pm", "2020W101", "@86400"])
[strtotime("nonsense"), mktime(0, 0, 0, 14, 0, 2023), checkdate(2, 29, 2100)]
(new DateTimeImmutable("2021-03-28 01:30", new DateTimeZone("europe/paris")))->modify("+1 hour")->format("c T I e")
(new DateTime("2090-07-01 12:00 America/New_York"))->setTimezone(new DateTimeZone("Australia/Sydney"))
new DateTime("2020-13-45")
date_diff(date_create("2000-01-31 10:00"), date_create("2021-03-01 09:30"))->format("%R %y %m %d %H:%I %a")
date_create("2020-01-31")->add(new DateInterval("P1M1WT1H"))->format(DATE_ATOM)
[DateTime::createFromFormat("!d/m/y g A", "05/06/07 8 PM"), DateTime::createFromFormat("Y", "x"), DateTime::getLastErrors()["errors"]]
$d = unserialize(serialize(new DateTimeImmutable("2020-01-01 12:00:00.5 +02:00"))); return [$d, $d < new DateTime("2020-01-01 11:00")]
CODE);
