<?php
// Reports over lists of records: collections with callbacks, generators, sorting, grouping and data formats.
declare(strict_types=1);

namespace Training\Records;

require __DIR__ . '/common.inc';

class Collection implements \ArrayAccess, \Countable, \IteratorAggregate, \JsonSerializable
{
    final public function __construct(protected array $items = []) {}

    public static function of(iterable $items): static { return new static(is_array($items) ? $items : iterator_to_array($items)); }
    public function offsetExists(mixed $key): bool { return isset($this->items[$key]); }
    public function offsetGet(mixed $key): mixed { return $this->items[$key]; }
    public function offsetSet(mixed $key, mixed $value): void { $key === null ? $this->items[] = $value : $this->items[$key] = $value; }
    public function offsetUnset(mixed $key): void { unset($this->items[$key]); }
    public function count(): int { return count($this->items); }
    public function getIterator(): \Generator { yield from $this->items; }
    public function jsonSerialize(): array { return $this->items; }
    public function all(): array { return $this->items; }
    public function filter(?callable $test = null): static { return new static(array_filter($this->items, $test)); }
    public function pluck(string $path): static { return $this->map(fn($item) => dig($item, $path)); }
    public function __call(string $name, array $arguments): static { return new static("array_$name"($this->items, ...$arguments)); }

    public function map(callable $change): static
    {
        $keys = array_keys($this->items);
        return new static(array_combine($keys, array_map($change, $this->items, $keys)));
    }

    public function groupBy(string $path): static
    {
        $groups = [];
        foreach ($this->items as $key => $item) {
            $groups[dig($item, $path) ?? 'none'][$key] = $item;
        }
        return (new static($groups))->map(static::of(...));
    }

    public function sortBy(string $field): static
    {
        $items = $this->items;
        uasort($items, fn(array $a, array $b): int => $a[$field] <=> $b[$field] ?: $a['id'] - $b['id']);
        return new static($items);
    }
}

function dig(mixed $data, string $path): mixed
{
    foreach (str_contains($path, '.') ? explode('.', $path) : [$path] as $step) {
        if (!is_array($data) || !array_key_exists($step, $data)) {
            return null;
        }
        $data = $data[$step];
    }
    return $data;
}

function flatten(array $data, string $prefix = ''): \Generator
{
    foreach ($data as $key => $value) {
        is_array($value) ? yield from flatten($value, "$prefix$key.") : yield $prefix . $key => $value;
    }
}

function nest(iterable $flat): array
{
    $result = [];
    foreach ($flat as $path => $value) {
        $place = &$result;
        for ($steps = explode('.', $path); $steps;) {
            $place = &$place[array_shift($steps)];
        }
        $place = $value;
    }
    return $result;
}

function batches(\Iterator $items, int $size): \Generator
{
    for ($batch = [], $items->rewind(); $items->valid(); $items->next()) {
        $batch[$items->key()] = $items->current();
        if (count($batch) === $size) {
            yield $batch;
            $batch = [];
        }
    }
}

function totals(): \Generator
{
    for ($sum = 0;; $sum += yield $sum);
}

for ($round = 0; $round < 250; $round++) {
    $people = Collection::of(times(mt_rand(5, 150), person(...)));
    $active = $people->filter(fn($person) => $person['active'] && !empty($person['tags']))->sortBy(pick(['age', 'name', 'score']));
    foreach ($active->groupBy(pick(['team', 'address.city'])) as $name => $group) {
        $scores = $group->pluck('score')->values()->all();
        sort($scores);
        printf("%-12s %3d %s %.2f\n", $name, count($group), number_format(array_sum($scores), 1), $scores[intdiv(count($scores), 2)]);
        echo implode(',', $group->pluck('age')->unique()->slice(0, 5)->reverse()->all()), reset($scores), end($scores), "\n";
    }
    $running = totals();
    foreach (batches($people->getIterator(), 8) as $batch) {
        $running->send(array_reduce($batch, fn($sum, $person) => $sum + $person['age'], 0));
        $tags = array_count_values(array_merge(...array_column($batch, 'tags')));
        arsort($tags);
        $byEmail = array_column($batch, null, 'email');
        echo array_key_first($tags), count(array_diff(array_keys($tags), ['new'])), array_search(max($tags), $tags), key($byEmail), "\n";
    }
    foreach ($active->all() as $key => $person) {
        ['id' => $id, 'address' => ['zip' => $zip]] = $person;
        $copy = array_replace(nest(flatten($person)), compact('zip')) + ['seen' => $round];
        unset($copy['email']);
        array_unshift($copy['tags'], 'copy');
        array_splice($copy['tags'], 1, 1, [array_pop($copy['tags'])]);
        $people[$key] = [...array_intersect_key($copy, array_flip(['id', 'name', 'tags'])), ...array_fill_keys(['age', 'score'], $id)];
        echo $copy == $person, isset($people[$id]), array_is_list($copy['tags']), count(array_diff_key($copy, $person));
    }
    $decoded = json_decode(json_encode($active, $round % 2 ? JSON_PRETTY_PRINT : JSON_UNESCAPED_UNICODE), $round % 3 > 0);
    echo md5(serialize(unserialize(serialize($decoded)))), strlen(var_export($active->slice(0, 3)->all(), true)), "\n";
    $file = fopen('php://memory', 'w+');
    foreach ($active as $person) {
        fputcsv($file, array_filter($person, is_scalar(...)), escape: '');
        fwrite($file, http_build_query($person['address']) . "\n");
    }
    for (rewind($file); ($line = fgets($file)) !== false;) {
        echo count(str_getcsv(rtrim($line), escape: ''));
    }
    fclose($file);
}
