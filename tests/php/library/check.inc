<?php
// Prints each expression of a list with what it gives, raises or throws.
function check(string $expressions): void
{
    set_error_handler(function (int $level, string $message) { echo "[$message] "; });
    foreach (explode("\n", $expressions) as $code) {
        echo $code, ' => ';
        try {
            $result = (static fn() => eval('$a = [3, 1, 2]; $o = new stdClass; ' . (str_contains($code, 'return ') ? $code : "return $code") . ';'))();
            echo addcslashes(preg_replace('/\n\s*/', ' ', var_export($result, true)), "\0..\37\177..\377");
        } catch (Throwable $error) {
            echo get_class($error), ': ', $error->getMessage();
        }
        echo "\n";
    }
}
