<?php
// Seeded runs of each structure beside a plain array that models it.
mt_srand(7);
[$list, $heap, $storage] = [new SplDoublyLinkedList, new SplMinHeap, new SplObjectStorage];
$model = $sorted = $members = [];
$objects = array_map(fn() => new stdClass, range(0, 20));
for ($step = 0; $step < 3000; $step++) {
    $value = mt_rand(0, 20);
    if (mt_rand(0, 2) || !$model) {
        $at = mt_rand(0, count($model));
        $list->add($at, $value);
        array_splice($model, $at, 0, [$value]);
        $heap->insert($sorted[] = $value);
        $storage[$objects[$value]] = $members[$value] = $step;
    } else {
        sort($sorted);
        unset($storage[$objects[$value]], $members[$value]);
        if ($list->shift() !== array_shift($model) || $heap->extract() !== array_shift($sorted)) echo "differs at $step\n";
    }
}
var_dump(iterator_to_array($list) === $model, array_map(fn($o) => $storage[$o], iterator_to_array($storage)) === array_values($members));

$queue = new SplPriorityQueue;
foreach (str_split("abcdefghij") as $i => $letter) $queue->insert($letter, $i % 3);
echo implode(iterator_to_array($queue, false)), "\n";

$wrapped = new ArrayObject(["b" => 2, "a" => null], ArrayObject::ARRAY_AS_PROPS);
$wrapped["c"][] = $wrapped->b++;
$wrapped->ksort();
var_dump(isset($wrapped["a"]), $wrapped->offsetExists("a"));
echo $text = serialize([$wrapped, SplFixedArray::fromArray([2 => "x"])]), "\n";
print_r(unserialize($text));
