<?php
// Rarer phrases of strtotime, and differences across changes of the clocks.
date_default_timezone_set('America/New_York');
foreach (['', 'jun 1pm', 'jun 23:59:60', 'weekdays', 'tues', 'Apr 17 today', 'March -3 weekdays', '19:19 front of 23', '+1 day 2008W27', '1986', '0408 1986',
    't0222 t0222', '10:00 +00100', '10:00 US/Alaska', '10:00 America/Port-au-Prince', '10:00 NZMT', '10:00 (EST)', '24:00 monday', 'asdfasdf'] as $text) {
    $time = strtotime($text, 1711801234);
    echo "$text: ", $time === false ? 'false' : date('c', $time), "\n";
}
foreach ([['11-05 02:30', '11-07 01:30 EST'], ['11-06 00:30', '11-07 23:00'], ['11-06 04:30', '11-07 03:30'], ['03-13 02:30', '03-14 03:30'], ['03-11 02:00', '03-14 05:00']] as $times) {
    [$from, $to] = array_map(fn($text) => date_create("2010-$text")->setTimezone(new DateTimeZone('America/New_York')), $times);
    echo $from->diff($to)->format('%d %h:%i %a'), "\n";
}
// A format is read to its end, and each error is counted.
foreach ([['Y-m-d', 'x'], ['D, d', 'Foo, 1'], ['z Y', '60 2020'], ['H:i A', '1:05 x'], ['d S', '1 xx'], ['e H', 'Nowhere 5']] as $arguments) {
    echo json_encode(array_filter(date_parse_from_format(...$arguments))), "\n";
}
