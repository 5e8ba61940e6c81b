<?php
// Prints the bytes that each element of a list of a million takes, and the time to build live graphs of objects.
// Run it with -d memory_limit=-1, on any engine.

const ELEMENTS = 1_000_000;

final class Point
{
    public function __construct(public int $x, public int $y) {}
}

final class Node
{
    public ?Node $left = null;
    public ?Node $right = null;

    public function __construct(public ?Node $parent) {}
}

function bytes_per_element(Closure $make): float
{
    $before = memory_get_usage();
    $list = [];
    for ($i = 0; $i < ELEMENTS; $i++) {
        $list[] = $make($i);
    }
    return (memory_get_usage() - $before) / count($list);
}

/** A balanced tree whose nodes point back to their parents, so that each is part of a cycle. */
function tree(int $size, ?Node $parent): ?Node
{
    if ($size === 0) {
        return null;
    }
    $node = new Node($parent);
    $node->left = tree($size >> 1, $node);
    $node->right = tree($size - 1 >> 1, $node);
    return $node;
}

/** Each size is built by a new process, so that none finds a heap that another has grown. */
function seconds_to_build(int $size): float
{
    $process = proc_open([PHP_BINARY, '-n', '-d', 'memory_limit=-1', __FILE__, $size], [1 => ['pipe', 'w']], $pipes);
    $seconds = (float) stream_get_contents($pipes[1]);
    proc_close($process);
    return $seconds;
}

if ($argc > 1) {
    $start = hrtime(true);
    $graph = tree((int) $argv[1], null);
    exit((string) ((hrtime(true) - $start) / 1e9));
}

$elements = [
    'int' => fn(int $i) => $i,
    'two-property object' => fn(int $i) => new Point($i, $i),
    'pair' => fn(int $i) => [$i, $i],
    'two-key record' => fn(int $i) => ['x' => $i, 'y' => $i],
];
foreach ($elements as $name => $make) {
    printf("%-28s%7.1f bytes\n", $name, bytes_per_element($make));
}

[$small, $large] = array_map(fn($size) => min(array_map(seconds_to_build(...), [$size, $size, $size])), [ELEMENTS, 10 * ELEMENTS]);
printf("%-28s%7.3f s\n", 'graph of 1 million objects', $small);
printf("%-28s%7.3f s, %.1f times as long\n", 'graph of 10 million objects', $large, $large / $small);
