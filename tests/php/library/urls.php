<?php
// Uri, Url, and the filters of arrays and input.
require __DIR__ . '/check.inc';

function url(string $text, ?string $base = null): Uri\WhatWg\Url
{
    return new Uri\WhatWg\Url($text, $base === null ? null : url($base));
}

check(<<<'CODE'
$u = new Uri\Rfc3986\Uri('HTTP://Us%65r:p%3a@Ex.com:080/a/../%7eb%2f?q#f'); return [$u->toString(), $u->__debugInfo(), serialize($u), $u->withHost('[::1]')->withQuery(null)->toRawString()]
array_map(fn($text) => (new Uri\Rfc3986\Uri('http://a/b/c/d;p?q'))->resolve($text)->toString(), ['g:h', './g', '//g', '?y', '#s', '', '..', '../../../g', 'g;x=1/../y'])
new Uri\Rfc3986\Uri('a b')
(new Uri\Rfc3986\Uri('a'))->withPort(1)
(new Uri\Rfc3986\Uri('a:b:c'))->withScheme(null)->toString()
$u = url('HTTPS://u:p@Bücher.example:443/a/../b c?q é#f`'); return [$u->toAsciiString(), $u->toUnicodeString(), $u->withPort(8)->withPath('x?')->withScheme('wss')->toAsciiString()]
array_map(fn($text) => url($text, 'http://h/a/b?q')->toAsciiString(), ["\t\\\\x\\y", '//0x7f.1', '//[1:0:0:2::1.2.3.4]', 'http:c', '%2e%2E/c', '#f', 'a:b c', 'file:C|/../d'])
Uri\WhatWg\Url::parse('http://u@a:99999', null, $errors); return array_map(fn($e) => [$e->type->name, $e->context, $e->failure], $errors)
url('x')
url('http://a')->withHost('a b')
url('http://a#1')->equals(url('HTTP://A:80/#2'))
filter_var_array(['a' => '1', 'b' => ['2'], 'c' => 'x'], ['a' => ['filter' => FILTER_VALIDATE_INT, 'flags' => FILTER_FORCE_ARRAY], 'b' => FILTER_VALIDATE_INT, 'c' => ['filter' => FILTER_CALLBACK, 'options' => 'strtoupper'], 'd' => FILTER_DEFAULT])
$_GET['a'] = 1; return [filter_has_var(INPUT_GET, 'a'), filter_input(INPUT_GET, 'a', FILTER_VALIDATE_INT, ['options' => ['default' => 3]]), filter_input_array(INPUT_POST), filter_has_var(INPUT_SERVER, 'PHP_SELF')]
CODE);
