<?php
require __DIR__ . '/Diff/autoload.php';
echo new SebastianBergmann\Diff\Differ()->diff("same\n$argv[1]\n", "same\n$argv[2]\n");
echo new Phar(Phar::running(false))->getSignature()['hash_type'], "\n";
exit($argv[1] === $argv[2] ? 0 : 1);
