<?php
/** Prints what a function returns or throws, on one line. */
function show(string $label, callable $action): void
{
    try {
        $result = json_encode($action(), JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_INVALID_UTF8_SUBSTITUTE);
    } catch (Throwable $error) {
        $result = $error::class . ': ' . $error->getMessage();
    }
    echo "$label: $result\n";
}

function document(string $xml, int $options = 0): DOMDocument
{
    $document = new DOMDocument();
    $document->loadXML($xml, $options);
    return $document;
}

function names(iterable $nodes): array
{
    $names = [];
    foreach ($nodes as $node) $names[] = $node->nodeName;
    return $names;
}

/** Serves `mem://` from an array, and calls `$hook` before each read and write. */
final class MemoryWrapper
{
    public static array $files = [];
    public static ?Closure $hook = null;
    public $context;
    private string $path;
    private int $position = 0;

    public function stream_open(string $path, string $mode): bool
    {
        if ($mode[0] === 'w') self::$files[$path] = '';
        $this->path = $path;
        return isset(self::$files[$path]);
    }

    public function stream_read(int $size): string
    {
        if (self::$hook) (self::$hook)($this);
        $bytes = substr(self::$files[$this->path], $this->position, $size);
        $this->position += strlen($bytes);
        return $bytes;
    }

    public function stream_write(string $bytes): int
    {
        if (self::$hook) (self::$hook)($this);
        self::$files[$this->path] .= $bytes;
        return strlen($bytes);
    }

    public function stream_eof(): bool { return $this->position >= strlen(self::$files[$this->path]); }
    public function stream_flush(): bool { return true; }
    public function url_stat(string $path): array|false { return isset(self::$files[$path]) ? [] : false; }
}
stream_wrapper_register('mem', MemoryWrapper::class);

set_error_handler(function (int $level, string $message): void {
    if (error_reporting() & $level) echo "[$level] $message\n";
});
