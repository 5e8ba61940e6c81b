<?php
// An object of a class that `unserialize` could not find keeps its data, and refuses all use.
set_error_handler(function (int $level, string $message) { echo strstr(strstr($message, 'tried'), '.', true), "\n"; });
$object = unserialize('O:7:"Missing":1:{s:1:"a";i:1;}');
var_dump($object->a, isset($object->a));
foreach ([fn() => $object->a = 2, fn() => $object->b[] = 2, fn() => $object->run()] as $use) {
    try {
        $use();
    } catch (Error $error) {
        echo strstr($error->getMessage(), '.', true), "\n";
    }
}
echo serialize($object), "\n";
