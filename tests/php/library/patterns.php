<?php
// Regular expressions.
require __DIR__ . '/check.inc';

check(<<<'CODE'
[preg_match('/(?<y>\d+)(x)?(-)?/', "ab12-", $m, PREG_OFFSET_CAPTURE), $m, preg_match('/(a)(b)?/', "a", $n, PREG_UNMATCHED_AS_NULL), $n]
[preg_match_all('/(a)(b)?/', "aba", $m), $m, preg_match_all('/\b/', "a b", $n, PREG_SET_ORDER), count($n)]
[preg_replace('/(a)(b)/', '${2}1\1\\\\$3', "abab", 1, $n), $n, preg_replace('/x*/', "-", "axb"), preg_filter('/a/', "b", ["a", "c"])]
preg_replace_callback('/\d/', fn($m) => preg_replace('/1/', "one", $m[0]), "a1b2")
[preg_split('//u', "日本", -1, PREG_SPLIT_NO_EMPTY), preg_split('/(,)/', "a,b,c", 2, PREG_SPLIT_DELIM_CAPTURE), preg_split('/\d*/', "ab2c")]
[preg_grep('/a/', ["a", "b"], PREG_GREP_INVERT), preg_quote("a.b/#\0", "/"), preg_match('/a/u', "\xff"), preg_last_error_msg()]
[preg_match("abc", ""), preg_match("(a", ""), preg_match("/a/k", ""), preg_match("/(/", "")]
CODE);
