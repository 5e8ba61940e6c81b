<?php
// Each digest covers thousands of conversions, which the lines after it show samples of.
$digest = function (string $label, iterable $inputs, callable $convert): void {
    $results = [];
    foreach ($inputs as $input) $results[] = $convert($input);
    echo $label, ': ', md5(serialize($results)), "\n";
};
$days = [...range(-3, 3), ...range(347990, 348400), ...range(1721000, 1721800, 7), ...range(2375830, 2380960, 3), ...range(1, 4000000, 997), 324542846, 324542847, 1 << 39, 1 << 40];
foreach (cal_info() as $id => $info) {
    $digest($info['calname'], $days, fn (int $day) => cal_from_jd($day, $id));
    $digest('  to days', [-4714, -4713, -1, 0, ...range(1, 20), ...range(1580, 6000, 37)], function (int $year) use ($id) {
        $all = [];
        for ($month = 1; $month <= 14; $month++) foreach ([0, 1, 24, 25, 30, 31] as $day) $all[] = cal_to_jd($id, $month, $day, $year);
        return $all;
    });
    $digest('  lengths', range(1, 14), fn (int $year) => array_map(fn (int $month) => cal_days_in_month($id, $month, $year), array_keys($info['months'])));
}
$digest('names', $days, fn (int $day) => [jddayofweek($day, 1), jddayofweek($day, 2), ...array_map(fn (int $mode) => jdmonthname($day, $mode), range(0, 6))]);
$digest('Hebrew', range(348000, 3900000, 1009), fn (int $day) => jdtojewish($day, true, $day % 16));
$digest('Easter', range(1, 5000), fn (int $year) => array_map(fn (int $mode) => easter_days($year, $mode), range(0, 3)));
$digest('info', [-1], cal_info(...));

$day = gregoriantojd(10, 8, 2002);
echo $day, ' ', jdtojulian($day), ' ', jdtojewish($day), ' ', iconv('ISO-8859-8', 'UTF-8', jdtojewish($day, true, CAL_JEWISH_ADD_GERESHAYIM)), "\n";
echo jdtofrench(frenchtojd(2, 18, 8)), ' ', jdtounix($day), ' ', easter_days(2024), ' ', unixtojd(easter_date(2024)) - gregoriantojd(3, 31, 2024), "\n";
foreach ([fn () => cal_info(4), fn () => cal_days_in_month(0, 13, 1), fn () => easter_date(1969), fn () => jdtounix(0), fn () => jdtojewish(0, true)] as $action) {
    try {
        $action();
    } catch (ValueError $error) {
        echo $error->getMessage(), "\n";
    }
}
