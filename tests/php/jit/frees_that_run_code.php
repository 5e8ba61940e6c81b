<?php
// Whatever runs as machine code frees a value sees the frames as they are.

function callers(): string { return implode(' < ', array_column(debug_backtrace(), 'function')); }

class Wrapper
{
    public $context;
    public function stream_open(): bool { return true; }
    public function stream_write(string $bytes): int { $GLOBALS['seen'][callers()] = true; return strlen($bytes); }
    public function stream_flush(): bool { return true; }
    public function stream_close(): void { $GLOBALS['seen'][callers()] = true; }
}

class Hidden
{
    private function __destruct() { $GLOBALS['seen'][callers()] = true; }
    public static function drop(Holder $holder): void { $holder->held = null; }
}

class Holder
{
    public $held;
    public function drop(): void { $this->held = null; }
}

function deep(int $depth): int { return $depth ? deep($depth - 1) + 1 : strlen(sprintf('%d', $depth)); }

function work(Holder $holder): void
{
    $holder->held = fopen('wrapper://', 'w');
    deep(3);
    $holder->drop();
    $holder->held = new Hidden();
    deep(3);
    Hidden::drop($holder);
    $holder->held = XMLWriter::toUri('wrapper://');
    $holder->held->text('text');
    deep(3);
    $holder->drop();
}

stream_wrapper_register('wrapper', Wrapper::class);
$seen = [];
for ($i = 0; $i < 200; $i++) work(new Holder());
print_r(array_keys($seen));
