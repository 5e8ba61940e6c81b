<?php
// Sunrise and sunset, the catalogue of zones, and periods.
error_reporting(E_ALL & ~E_DEPRECATED);
foreach (['UTC', 'Europe/Oslo', 'Asia/Kolkata', 'America/Lima'] as $zone) {
    date_default_timezone_set($zone);
    foreach ([[1165897682, 31.7667, 35.2333], [1750500000, 69.6, 18.9], [-86400 * 400, -33.9, -70.6]] as [$time, $north, $east]) {
        echo json_encode([array_values(date_sun_info($time, $north, $east)), date_sunrise($time, SUNFUNCS_RET_STRING, $north, $east),
            date_sunset($time, SUNFUNCS_RET_TIMESTAMP), round(date_sunset($time, SUNFUNCS_RET_DOUBLE, $north, $east, 96, 1), 6)]), "\n";
    }
}
foreach ([['cest'], ['IST', 19800], ['IST'], ['', 3600, 1], ['', 3601, 0], ['gmt'], ['Q']] as $arguments) var_dump(timezone_name_from_abbr(...$arguments));
foreach (['Europe/Prague', 'America/Lima', 'UTC', '+01:00'] as $zone) echo json_encode(timezone_location_get(new DateTimeZone($zone))), "\n";
echo json_encode([timezone_abbreviations_list()['jdt'], timezone_identifiers_list(DateTimeZone::PER_COUNTRY, 'nz')]), "\n";

date_default_timezone_set('UTC');
foreach ([0, 1, 2, 3] as $options) {
    $period = new DatePeriod(new DateTime('2024-01-31'), DateInterval::createFromDateString('last day of next month'), 2, $options);
    foreach ($period as $key => $date) echo $key, $date->format('=m-d ');
    echo json_encode(unserialize(serialize($period))), "\n";
}
$period->start->getTimestamp();
echo json_encode([array_keys(get_object_vars($period)), isset($period->end), (clone $period)->recurrences]), "\n";
echo json_encode(new DateInterval('2007-05-11T15:30:00Z/2008-06-12T15:30:01Z')), "\n";
