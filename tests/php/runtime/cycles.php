<?php
class Link {
    public $next;
    function __construct(public string $name) {}
    function __destruct() { echo "end of $this->name\n"; if ($this->name === 'phoenix') $GLOBALS['revived'] = $this; }
}
function ring(string $name) { $link = new Link($name); $link->next = $link; }
ring('plain');
var_dump(gc_collect_cycles());
ring('phoenix');
var_dump(gc_collect_cycles(), $revived->name);
$revived = null;
var_dump(gc_collect_cycles());

// A value that points back at its key keeps neither alive.
$map = new WeakMap;
$key = new stdClass;
$map[$key] = [$key];
$weak = WeakReference::create($key);
gc_collect_cycles();
echo count($map), "\n";
unset($key);
gc_collect_cycles();
var_dump(count($map), $weak->get());

// Garbage does not pile up, however it is linked.
ini_set('memory_limit', '64M');
for ($i = 0; $i < 60000; $i++) {
    $node = new stdClass;
    $node->closure = function () use ($node) {};
    $node->text = str_repeat('x', 2000);
}
echo "done\n";
