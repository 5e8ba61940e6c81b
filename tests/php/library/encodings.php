<?php
// JSON and the serialised form.
require __DIR__ . '/check.inc';

check(<<<'CODE'
json_encode([1, 1.0, 1e25, "é/\"\n😀", null, [], $o, [1 => 1]])
json_encode(["<'&", "é", 1.0, "12", [1]], JSON_HEX_TAG | JSON_HEX_APOS | JSON_UNESCAPED_UNICODE | JSON_PRESERVE_ZERO_FRACTION | JSON_NUMERIC_CHECK | JSON_PRETTY_PRINT)
$o->o = $o; return [json_encode($o), json_last_error_msg(), json_encode(["\xff", NAN], JSON_PARTIAL_OUTPUT_ON_ERROR)]
[json_decode('{"a":[1,-0,1e2,"\ud83d\ude00"],"1":{}}'), json_decode('{"1":12345678901234567890}', true, 9, JSON_BIGINT_AS_STRING)]
array_map(fn($text) => json_validate($text, 2) ?: json_last_error(), ["", "[1,]", "[1}", "[[1]]", "[[[1]]]", "\"\1\"", "\"\xff\"", '"\ud800"', "01", " TRUE "])
json_decode("{", flags: JSON_THROW_ON_ERROR)
$a[3] = &$a[0]; return $text = serialize([$a, $o, $o, 0.1, true, RoundingMode::HalfEven])
$r = unserialize('a:2:{i:0;i:1;i:1;R:2;}'); $r[0] = 5; return $r
[unserialize('i:1'), unserialize('i:1;x'), unserialize('a:1:{i:0;s:5:"a";}'), serialize(unserialize('O:4:"Nope":1:{s:1:"a";i:1;}'))]
serialize(fn() => 1)
CODE);
