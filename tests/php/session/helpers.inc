<?php
// Output is held back, since a session needs the headers.
ob_start();

function show(string $label, callable $action): void
{
    try {
        $result = json_encode($action(), JSON_UNESCAPED_SLASHES);
    } catch (Throwable $error) {
        $result = $error::class . ': ' . $error->getMessage();
    }
    echo "$label: $result\n";
}

$folder = sys_get_temp_dir() . '/zou-session-' . bin2hex(random_bytes(6));
mkdir($folder);
session_save_path($folder);
ini_set('session.gc_probability', '0');
register_shutdown_function(function () use ($folder) {
    array_map(unlink(...), glob("$folder/*"));
    rmdir($folder);
});
set_error_handler(function (int $level, string $message) use ($folder): void {
    echo "[$level] ", str_replace([$folder, __DIR__ . '/'], ['FOLDER', ''], $message), "\n";
});
