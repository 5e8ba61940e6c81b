<?php
// An error handler hears of what the compiler found in a file only after its classes and functions exist.
set_error_handler(function ($level, $message, $file, $line) {
    echo "$line: $message ", json_encode([class_exists('A'), class_exists('B'), function_exists('f')]), "\n";
    if (str_contains($message, '$thrown')) throw new Exception('from the handler');
});

function load($code)
{
    file_put_contents($path = tempnam(sys_get_temp_dir(), 'code'), "<?php $code");
    try {
        include $path;
    } catch (Exception $error) {
        echo $error->getMessage(), "\n";
    }
    unlink($path);
}

eval('function e(int $x = null) {}');
load('class A { function m(int $x = null) {} }
    class B extends ArrayObject { function count() { return 0; } }
    function f() {}
    echo "ran\n";');
load('function g(int $thrown = null) {} echo "not run\n";');
var_dump(function_exists('g'), $undefined);
