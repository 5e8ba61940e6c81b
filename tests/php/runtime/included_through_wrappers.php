<?php
// A wrapper that stands in for plain files is asked for the code of `include`.
class Rewriter {
    public $context;
    private string $code = '<?php return __FILE__;';
    public function stream_open(string $path, string $mode, int $options, ?string &$opened): bool {
        echo "open $path ", $options & 128, "\n";
        $opened = '/rewritten.php';
        return !str_contains($path, 'missing');
    }
    public function stream_read(int $size): string { [$code, $this->code] = [$this->code, '']; return $code; }
    public function stream_eof(): bool { return $this->code === ''; }
    public function stream_stat(): array { return []; }
    public function stream_set_option(): bool { return false; }
}

set_error_handler(function (int $level, string $message) { echo preg_replace('/ \(include_path.*/', '', $message), "\n"; });
stream_wrapper_unregister('file');
stream_wrapper_register('file', Rewriter::class);
var_dump(include '/no/such/file.php', include '/no/such/missing.php');
