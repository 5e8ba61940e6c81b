<?php
function attempt(Closure $step): void {
    try {
        var_dump($step());
    } catch (Throwable $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
set_error_handler(fn($level, $message) => print("$message\n"));

$samples = [
    base64_decode('iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='),
    "\x25PDF-1.4\n", "<?php echo 1;\n", "<!DOCTYPE html><html></html>", '{"a": 1}', "plain\r\ntext\r\n", "\xEF\xBB\xBFżółw\n", "caf\xE9 noir\n",
    gzencode('x'), "\0\1\2\3\xff", '',
];
$info = new finfo(FILEINFO_MIME);
foreach ($samples as $sample) echo $info->buffer($sample), "\n";
echo finfo_buffer($info, $samples[0], FILEINFO_EXTENSION), ' ', $info->buffer('text'), "\n";
$info->set_flags(FILEINFO_NONE);
echo $info->buffer($samples[0]), "\n", $info->file(__DIR__), "\n", finfo_file(finfo_open(FILEINFO_MIME_TYPE), __FILE__), "\n";
echo mime_content_type(__FILE__), ' ', mime_content_type(__DIR__), "\n";

$stream = fopen('php://memory', 'w+');
fwrite($stream, $samples[0]);
fseek($stream, 9);
echo mime_content_type($stream), ' ', ftell($stream), "\n";

attempt(fn() => $info->file('none'));
attempt(fn() => finfo_file($info, ''));
attempt(fn() => $info->file("a\0"));
attempt(fn() => mime_content_type(3));
attempt(fn() => serialize($info));
attempt(fn() => finfo_close($info));
attempt(fn() => new ReflectionClass(finfo::class)->newInstanceWithoutConstructor()->buffer('x'));
