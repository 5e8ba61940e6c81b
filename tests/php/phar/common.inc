<?php
// Programs that build archives start themselves again with phar.readonly off, which no script can change.
if (ini_get('phar.readonly') && !defined('READ_ONLY')) {
    passthru(escapeshellarg(PHP_BINARY) . ' -n -d phar.readonly=0 ' . escapeshellarg($_SERVER['SCRIPT_FILENAME']), $status);
    exit($status);
}

$folder = sys_get_temp_dir() . '/phar-test-' . getmypid();
mkdir($folder);
$folder = realpath($folder);
$tests = getcwd();
chdir($folder);
register_shutdown_function(fn() => exec('rm -rf ' . escapeshellarg($folder)));
ob_start(fn($text) => str_replace([$folder, $tests], ['DIR', 'TESTS'], $text));
set_error_handler(function ($level, $message) {
    if (error_reporting() & $level) echo "  error $level: $message\n";
});

function show(string $label, Closure $action): void {
    try {
        $result = $action();
        echo "$label: ", json_encode(is_object($result) ? $result::class : $result, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
    } catch (Throwable $e) {
        echo "$label: ", $e::class, ": ", $e->getMessage(), "\n";
    }
}

function names(Traversable $archive): array {
    return array_keys(iterator_to_array(new RecursiveIteratorIterator($archive, RecursiveIteratorIterator::SELF_FIRST)));
}

function run(string $arguments): void {
    echo shell_exec(escapeshellarg(PHP_BINARY) . " -n $arguments 2>&1; echo status \$?");
}
