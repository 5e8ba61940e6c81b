<?php
// What `include` does when its stream opens, but cannot be read.
class Source
{
    public $context;
    private string $mishap;
    private int $reads = 0;

    function stream_open($url) { $this->mishap = substr($url, 7); return true; }
    function stream_set_option() { return false; }
    function stream_stat() { return []; }
    function stream_eof() { return $this->reads > 1; }
    function stream_close() { echo "closed\n"; }

    function stream_read()
    {
        if ($this->reads++ === 0 && str_starts_with($this->mishap, 'late')) return '<?php echo "ran\n";';
        if ($this->mishap === 'syntax' && $this->reads === 1) return '<?php echo;';
        if (str_ends_with($this->mishap, 'throw')) throw new Exception('thrown');
        return str_ends_with($this->mishap, 'false') ? false : '';
    }
}

stream_wrapper_register('test', Source::class);
set_error_handler(fn($level, $message) => print "$message\n");
set_include_path('.');
foreach (['test://empty', 'test://false', 'test://late-empty', 'test://late-false', 'test://throw', 'test://late-throw', 'test://syntax'] as $name) {
    echo "-- $name\n";
    foreach ([fn() => include $name, fn() => require $name, fn() => include_once $name] as $load) {
        try {
            var_dump($load());
        } catch (Throwable $error) {
            echo $error::class, ': ', $error->getMessage(), "\n";
        }
    }
}
echo implode(' ', array_slice(get_included_files(), 1)), "\n";

// No method of a wrapper runs while an exception is on its way.
try {
    (function () { $file = fopen('test://empty', 'r'); throw new Exception(); })();
} catch (Exception) {
    echo "caught\n";
}
$kept = fopen('test://empty', 'r');
(function () { $file = fopen('test://empty', 'r'); exit("exit\n"); })();
