<?php
function show(Traversable $iterator) {
    foreach ($iterator as $key => $value) echo "$key=", json_encode($value), " ";
    echo "\n";
}

$tree = new RecursiveArrayIterator(["a" => 1, "b" => ["c" => 2, "d" => ["e" => 3]], "f" => []]);
foreach ([0, 1, 2] as $mode) show(new RecursiveIteratorIterator($tree, $mode));
show(new RecursiveTreeIterator($tree));

$words = new ArrayIterator(["ant", "bee", "cat", "ape"]);
show(new LimitIterator(new InfiniteIterator(new RegexIterator($words, "/^a/")), 1, 4));
$both = new AppendIterator;
$both->append(new CallbackFilterIterator($words, fn($word, $i) => $i % 2));
$both->append((fn() => yield "last")());
show($both);

$file = new SplTempFileObject;
$file->fwrite("a,\"b\r\nc\"\r\n\r\nd,e\r\n");
$file->setCsvControl(escape: "");
$file->setFlags(SplFileObject::READ_CSV | SplFileObject::READ_AHEAD | SplFileObject::SKIP_EMPTY | SplFileObject::DROP_NEW_LINE);
show($file);

$found = new RegexIterator(new RecursiveIteratorIterator(new RecursiveDirectoryIterator("..")), '~spl/iterators\.php$~');
foreach ($found as $path => $info) echo "$path {$info->getExtension()} {$info->getType()} {$found->getSubPath()}\n";
try {
    new SplFileObject("missing.txt");
} catch (RuntimeException $e) {
    echo $e->getMessage(), "\n";
}
