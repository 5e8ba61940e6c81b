<?php
/** Prints what a function returns or throws, on one line. */
function show(string $label, callable $action): void
{
    try {
        $result = json_encode($action(), JSON_UNESCAPED_SLASHES | JSON_PRESERVE_ZERO_FRACTION);
    } catch (Throwable $error) {
        $result = $error::class . ' ' . $error->getCode() . ': ' . $error->getMessage();
    }
    echo "$label: $result\n";
}

set_error_handler(function (int $level, string $message): void { echo "[$level] $message\n"; });
