<?php
// zlib in steps and in files.
require __DIR__ . '/check.inc';

function with_file(Closure $use): mixed
{
    try {
        return $use($path = tempnam(sys_get_temp_dir(), "zlib"));
    } finally {
        unlink($path);
    }
}

check(<<<'CODE'
$options = ['dictionary' => ['abc', 'd']]; $d = deflate_init(ZLIB_ENCODING_DEFLATE, $options); $z = deflate_add($d, 'abc') . deflate_add($d, 'abc', ZLIB_FINISH); $i = inflate_init(ZLIB_ENCODING_DEFLATE, $options); return [implode(array_map(fn($byte) => inflate_add($i, $byte), str_split($z))), inflate_get_status($i), inflate_get_read_len($i) === strlen($z)]
inflate_add(inflate_init(ZLIB_ENCODING_GZIP), 'junk')
deflate_init(ZLIB_ENCODING_RAW, ['level' => 10])
new DeflateContext
with_file(function ($path) { $h = gzopen($path, 'w9'); gzwrite($h, "ab\ncd"); gzseek($h, 7); gzclose($h); file_put_contents("compress.zlib://$path", "\nef", FILE_APPEND); return file("compress.zlib://$path"); })
with_file(function ($path) { file_put_contents($path, gzencode($text = implode(range(1, 30000)))); $h = gzopen($path, 'r'); return [gzseek($h, 90000), gzread($h, 9), gzrewind($h), gzgetc($h), stream_get_contents($h) === substr($text, 1), gzeof($h)]; })
with_file(function ($path) { file_put_contents($path, "plain\ntext"); return [gzfile($path), gzopen($path, 'r+')]; })
[zlib_get_coding_type(), ob_gzhandler('a', 9), opcache_get_status(), opcache_get_configuration()['directives']['opcache.memory_consumption']]
CODE);
