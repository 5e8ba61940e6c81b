<?php
// Works out the billing dates and reminders of subscriptions with Carbon, across time zones.
// Needs: php-nesbot-carbon

use Carbon\{Carbon, CarbonImmutable, CarbonInterval, CarbonPeriod};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Carbon/autoload.php';

const SUBSCRIPTIONS = 1500;
const ZONES = ['UTC', 'Europe/Berlin', 'America/New_York', 'Asia/Tokyo', 'Australia/Sydney'];

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function statement(CarbonImmutable $start): Generator
{
    yield $start->isoFormat('dddd, MMMM Do YYYY [at] h:mm a');
    $months = pick([1, 3, 6]);
    for ($cycle = 1; $cycle <= 6; $cycle++) {
        $due = $start->addMonthsNoOverflow($cycle * $months)->startOfDay()->addHours(9);
        if ($due->isWeekend()) {
            $due = $due->nextWeekday();
        }
        $reminder = $due->subDays(3)->setTimezone(pick(ZONES));
        yield "Q$due->quarter week $due->weekOfYear: {$due->toDateString()}, {$reminder->toIso8601String()}";
        yield $due->diffInDays($start) . ($due->between($start, $start->endOfYear()) ? ' this year' : ' later');
    }
    yield $due->diffForHumans($start, ['parts' => 2]);
    $trial = CarbonPeriod::create($start, '2 days', $start->addWeeks(2))->filter(fn($day) => $day->isWeekday());
    foreach ($trial as $day) {
        yield $day->format('D j M');
    }
    yield CarbonInterval::minutes(mt_rand(30, 9000))->cascade()->forHumans();
}

mt_srand(25);
date_default_timezone_set('UTC');
Carbon::setTestNow('2024-05-01 12:00:00');
CarbonImmutable::setTestNow('2024-05-01 12:00:00');
$digest = hash_init('md5');
$lines = 0;
for ($n = 0; $n < SUBSCRIPTIONS; $n++) {
    $text = sprintf('%d-%02d-%02d %02d:%02d', mt_rand(2015, 2023), mt_rand(1, 12), mt_rand(1, 28), mt_rand(4, 23), mt_rand(0, 59));
    foreach (statement(CarbonImmutable::parse($text, pick(ZONES))) as $line) {
        hash_update($digest, $line);
        $lines++;
    }
}
printf("%d lines %s\n", $lines, hash_final($digest));
