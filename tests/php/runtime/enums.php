<?php
enum Level: int {
    case Low = 1;
    case High = Level::BASE * 2;
    const BASE = 5;
    const DEFAULT = self::Low;
}
var_dump(Level::cases(), Level::from(10), Level::tryFrom(3), Level::from('1') === Level::DEFAULT);
$attempts = [
    fn() => Level::from(7),
    fn() => clone Level::Low,
    function () { $case = Level::Low; $case->value = 2; },
    function () { $case = Level::Low; $case->other = 2; },
];
foreach ($attempts as $attempt) {
    try { $attempt(); } catch (Error $e) { echo $e::class, ': ', $e->getMessage(), "\n"; }
}
