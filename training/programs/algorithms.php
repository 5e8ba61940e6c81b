<?php
// Numbers, bytes and data structures: shortest paths, edit distances, a cache of recent entries and run-length coding.
require __DIR__ . '/common.inc';

function shortest_paths(array $edges): array
{
    $distances = array_fill(0, count($edges), INF);
    $queue = new SplMinHeap();
    for ($queue->insert([$distances[0] = 0.0, 0]); !$queue->isEmpty();) {
        [$distance, $from] = $queue->extract();
        foreach ($edges[$from] as $to => $length) {
            if ($distance + $length < $distances[$to]) {
                $queue->insert([$distances[$to] = $distance + $length, $to]);
            }
        }
    }
    return array_filter($distances, is_finite(...));
}

function edit_distance(string $a, string $b): int
{
    $table = [range(0, strlen($b))];
    for ($i = 1; $i <= strlen($a); $i++) {
        $table[$i] = [$i];
        for ($j = 1; $j <= strlen($b); $j++) {
            $table[$i][$j] = min($table[$i - 1][$j] + 1, $table[$i][$j - 1] + 1, $table[$i - 1][$j - 1] + ($a[$i - 1] === $b[$j - 1] ? 0 : 1));
        }
    }
    return $table[strlen($a)][strlen($b)];
}

function run_lengths(string $bytes): string
{
    $out = '';
    for ($at = 0, $check = 1; isset($bytes[$at]); $at += $run) {
        for ($run = 1; $run < 255 && ($bytes[$at + $run] ?? '') === $bytes[$at]; ++$run);
        $out .= chr($run) . $bytes[$at];
        $check = ($check << 5 ^ ord($bytes[$at]) | $run) % 65521 & 0xFFFF;
    }
    return pack('nN', $check, strlen($bytes)) . $out;
}

final class Recent
{
    private array $entries = [];

    public function get(int|string $key, Closure $make): mixed
    {
        $value = $this->entries[$key] ?? $make($key);
        unset($this->entries[$key]);
        if (count($this->entries) >= 200) {
            unset($this->entries[array_key_first($this->entries)]);
        }
        return $this->entries[$key] = $value;
    }
}

final class Trie
{
    public array $children = [];
    public int $count = 0;

    public function add(string $text): void
    {
        $node = $this;
        foreach (str_split($text) as $byte) {
            $node = $node->children[$byte] ??= new self();
            $node->count++;
        }
    }
}

$recent = new Recent();
for ($round = 0; $round < 30; $round++) {
    $points = times(600, fn() => [mt_rand() / mt_getrandmax(), mt_rand(0, 999) * 0.001]);
    $edges = [];
    foreach ($points as $from => [$x, $y]) {
        foreach (times(4, fn() => mt_rand(0, count($points) - 1)) as $to) {
            $edges[$from][$to] = sqrt(($x - $points[$to][0]) ** 2 + abs($y - $points[$to][1]));
        }
    }
    echo floor(max(shortest_paths($edges)) * 100), "\n";
    $trie = new Trie();
    for ($i = 0; $i < 1000; $i++) {
        $trie->add($text = sentence(4));
        echo $recent->get($i % 2 ? $text : mt_rand(0, 300), fn($key) => edit_distance((string) $key, word()));
        echo unpack('ncheck/Nsize', run_lengths(str_pad($text, 40)))['check'];
    }
}
