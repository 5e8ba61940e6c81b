<?php
// Properties and callees that are not where a site expects them: dynamic, missing, behind references, or computed.
set_error_handler(function (int $level, string $message) { $GLOBALS['messages'][$message] = true; });
const STEP = 2;
enum Side { case Left; }
class Queue {
    const SIZE = 3;
    public array $items = [];
    public private(set) array $closed = [1];
    public ?Queue $next = null;
    public int $never;
    private $hidden = 1;
    function cycle($item) { $this->items[] = $item; return count($this->items) > self::SIZE ? take($this->items) : 0; }
    function scaled($n, $by = self::SIZE, int $step = STEP, Side $side = Side::Left, float $ratio = STEP) {
        return $n * $by + $step + strlen($side->name) + $ratio + func_num_args();
    }
    function __invoke($n) { return -$n; }
    static function name() { return static::class; }
}
class Magic extends Queue {
    function __isset($name) { return $name === 'ghost'; }
    function __get($name) { return "magic $name"; }
    function __clone() { $this->items = []; }
}
function take(array &$list) { return array_shift($list); }
function gather(...$all) { return $all; }

function run($round) {
    $log = [];
    $objects = [new Queue, (object) ['a' => $round, 'none' => null], new Magic, null, 'text'];
    foreach ($objects as $object) {
        foreach (['a', 'none', 'items', 'never', 'hidden', 'ghost'] as $name) $log[] = [isset($object->$name), $object->$name ?? 'no'];
        $log[] = [empty($object->a), @$object->a, is_object($object) ? count((array) clone $object) : 0];
    }
    [$queue, , $magic] = $objects;
    for ($i = 0; $i < 8; $i++) $log[] = $queue->cycle($i);
    try { take($queue->closed); } catch (Error $error) { $log[] = $error->getMessage(); }
    try { $queue->items = $round % 2 ? [] : 1; } catch (TypeError $error) { $log[] = $error->getMessage(); }
    foreach ([$queue, $magic] as $each) {
        try { $each->next = $round % 3 ? $magic : new stdClass; } catch (TypeError $error) { $log[] = $error->getMessage(); }
    }
    foreach ([[$queue, 'scaled'], $queue, fn($n) => $n + 1, [$magic, 'SCALED'], 'abs', [Magic::class, 'name']] as $callee)
        $log[] = $callee($round - 5);
    $log[] = [$queue->scaled(1, 2), gather(), gather($round, named: 1), ($round - 7) % 4, intdiv($round - 7, 3), $round / 2.0 <=> 3.0];
    return json_encode($log);
}

for ($round = 40, $all = ''; $round >= 0; $round--) $all .= $last = run($round);
echo $last, "\n", md5($all), "\n", implode("\n", array_keys($messages)), "\n";
