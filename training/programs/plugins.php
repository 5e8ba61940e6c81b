<?php
// An older style of application: hooks called by name, constants, global settings, and a log of who called.
require __DIR__ . '/common.inc';

$hooks = $journal = [];

function listen($event, $callback, $priority = 10)
{
    global $hooks;
    $hooks[$event][$priority][] = $callback;
    ksort($hooks[$event]);
}

function announce($event, $value)
{
    $arguments = func_get_args();
    array_shift($arguments);
    foreach ($GLOBALS['hooks'][$event] ?? [] as $callbacks) {
        foreach ($callbacks as $callback) {
            $arguments[0] = call_user_func_array($callback, $arguments);
        }
    }
    return $arguments[0];
}

function remember()
{
    global $journal;
    $callers = array_column(debug_backtrace(mt_rand(0, 2)), 'function');
    if (array_push($journal, [$callers, func_get_args()]) > 100) {
        $journal = array_slice($journal, 50);
    }
}

class Shortener
{
    public static function cut($text, $most)
    {
        remember($text, $most);
        return is_numeric($text) || strlen($text) <= $most ? $text : substr_replace($text, '...', $most);
    }

    public function describe($text, $most, $owner)
    {
        return $text . count(array_intersect_key(get_object_vars($owner), ['name' => 0, 'team' => 0]));
    }
}

listen('title', 'Shortener::cut', 5);
listen('title', [new Shortener(), 'describe']);
listen('title', fn($text) => trim($text), 20);

$people = times(30, person(...));
foreach (range(1, 20000) as $round) {
    $option = strtoupper(identifier()) . $round % 400;
    defined($option) || define($option, word());
    if ($round % 100 == 0) {
        class_alias('Shortener', "Shortener$round");
    }
    $former = ini_set('default_socket_timeout', (string) mt_rand(1, 9));
    $owner = (object) unserialize(serialize(pick($people)));
    $sizes = [];
    foreach (times(6, sentence(...)) as $text) {
        array_push($sizes, strlen(announce('title', $text, 20, $owner)));
    }
    remember(...$sizes);
    echo call_user_func_array('min', $sizes), constant($option), count($people, $round % 2), gettype($former), "\n";
}
