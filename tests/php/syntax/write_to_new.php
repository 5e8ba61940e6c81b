<?php
// A new object is a temporary: it may be passed on, but not written to.
ini_set('display_errors', '0');
register_shutdown_function(fn() => print error_get_last()['message'] . "\n");
eval('function passes() { unknown((new A)->x); (new A)->f()->x = 1; }');
echo "compiled\n";
eval('function writes() { (new A)->x = 1; }');
