<?php
// Files, streams, output buffers and settings.
require __DIR__ . '/check.inc';

check(<<<'CODE'
$f = fopen("php://memory", "w+"); fwrite($f, "ab\ncd"); rewind($f); return [fgets($f), ftell($f), fgetc($f), feof($f), fread($f, 9), feof($f), fgets($f)]
$f = tmpfile(); fputcsv($f, ["a b", "c\"\nd", 1], escape: ""); fseek($f, 0); return [fgetcsv($f, escape: ""), fgetcsv($f, escape: ""), fstat($f)["size"]]
$f = tmpfile(); fwrite($f, "abcdef"); rewind($f); fgetc($f); fwrite($f, "X"); ftruncate($f, 4); return stream_get_contents($f, offset: 0)
$f = fopen("php://temp/maxmemory:4", "w+"); fwrite($f, "abc"); fwrite($f, "def"); fseek($f, 1); return [fread($f, 4), fstat($f)["size"]]
$f = tmpfile(); fclose($f); return fread($f, 1)
$p = tempnam(sys_get_temp_dir(), "zou"); file_put_contents($p, ["a\r\n", "\nb"]); return [file($p, FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES), is_file($p), filesize($p), unlink($p), file_exists($p)]
[file_get_contents("/no/such/file"), file_get_contents("data:text/plain;base64,YWJj"), file_get_contents("php://filter/read=string.toupper/resource=data:,abc")]
class Upper extends php_user_filter { function filter($in, $out, &$consumed, $closing): int { while ($b = stream_bucket_make_writeable($in)) { $b->data = strtoupper($b->data); stream_bucket_append($out, $b); } return PSFS_PASS_ON; } } stream_filter_register("upper", "Upper"); $f = fopen("php://output", "w"); stream_filter_append($f, "upper"); return fwrite($f, "abc")
class Once { public $context, $done = false; function stream_open() { return true; } function stream_read() { [$was, $this->done] = [$this->done, true]; return $was ? "" : "text"; } function stream_eof() { return $this->done; } function stream_stat() { return []; } } stream_wrapper_register("once", "Once"); return file_get_contents("once://")
[exec("echo a; echo 'b '; exit 3", $lines, $code), $lines, $code, shell_exec("printf %s " . escapeshellarg("it's \$x"))]
$p = proc_open(["cat"], [["pipe", "r"], ["pipe", "w"]], $pipes); fwrite($pipes[0], "x"); fclose($pipes[0]); return [stream_get_contents($pipes[1]), proc_close($p)]
ob_start(fn($text, $phase) => "<$phase:$text>", 2); echo "a"; echo "b"; echo "c"; ob_start(); echo "d"; $inner = ob_get_clean(); ob_end_flush(); return [$inner, ob_end_clean()]
[ini_set("precision", "5"), (string) M_PI, ini_restore("precision"), ini_get("precision"), ini_set("precision", "-2"), ini_get("nope"), ini_parse_quantity("0x1Fk"), ini_parse_quantity("1x")]
[ini_set("open_basedir", "/usr"), is_dir("/usr/lib"), is_dir("/usr/../etc"), fopen("/usr/none/../../etc/x", "w"), ini_set("open_basedir", "/")]
CODE);
