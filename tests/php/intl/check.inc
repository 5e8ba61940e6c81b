<?php
// Evaluates each line, and prints it with its value, or with what it throws, and with intl's last error.
function check(string $lines): void {
    set_error_handler(function ($level, $message) { echo "  [$level] $message\n"; });
    foreach (explode("\n", $lines) as $line) {
        echo $line, "\n";
        Normalizer::normalize('');
        try {
            $shown = show(eval("return $line;"));
        } catch (Throwable $thrown) {
            $shown = $thrown::class . ': ' . $thrown->getMessage();
        }
        echo "  $shown", intl_get_error_code() ? ' / ' . intl_get_error_message() : '', "\n";
    }
}

function show(mixed $value): string {
    if (is_object($value)) return $value::class;
    if (is_string($value)) return preg_match('/^[^\0-\x08]*$/u', $value) ? "'$value'" : '0x' . bin2hex($value);
    if (!is_array($value)) return var_export($value, true);
    $show_entry = fn($key) => (array_is_list($value) ? '' : "$key => ") . show($value[$key]);
    return '[' . implode(', ', array_map($show_entry, array_keys($value))) . ']';
}

function unconstructed(string $class): object {
    return (new ReflectionClass($class))->newInstanceWithoutConstructor();
}
