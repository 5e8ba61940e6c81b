<?php
// Digests of what built-ins with short cuts give for seeded inputs, of every size around those of their blocks.

function text(int $size, string $alphabet): string
{
    for ($text = ''; strlen($text) < $size;) {
        $text .= $alphabet[mt_rand(0, strlen($alphabet) - 1)];
    }
    return $text;
}

function any_text(int $size): string
{
    return text($size, ['ab', "aZ@[`{ \0", '0123456789', "a/.", "aaaaaaaaaaaaaaaaaaaaaaaaaaaab -~\xe9\x7f<&'\"\n"][mt_rand(0, 4)]);
}

function digest(string $name, callable $case): void
{
    mt_srand(crc32($name));
    $results = [];
    foreach ([...range(0, 70), 127, 128, 129, 511, 512, 513, 1023, 1024, 1200] as $size) {
        for ($round = 0; $round < 8; $round++) {
            $results[] = $case($size);
        }
    }
    echo $name, ' ', sha1(serialize($results)), "\n";
}

foreach (['strtolower', 'strtoupper', 'ucfirst', 'ucwords', 'urlencode', 'rawurlencode', 'htmlspecialchars', 'md5', 'crc32', 'json_encode',
    'dirname', 'basename', 'pathinfo', 'preg_quote', 'addslashes', 'trim'] as $function) {
    digest($function, fn($size) => $function(any_text($size)));
}
digest('hash_update', function ($size) {
    hash_update($context = hash_init('md5'), any_text($size));
    hash_update($context = unserialize(serialize($context)), any_text($size));
    return hash_final($context);
});
digest('sets', fn($size) => [strspn($text = any_text($size), 'a0123456789/'), strcspn($text, "b\xe9"), strspn($text, any_text(40)),
    trim($text, 'a..b'), rtrim($text, any_text(1) . 'a'), strpbrk($text, "\x7f~"), addcslashes($text, "\0..\37")]);
digest('bytes', fn($size) => [strtr($text = any_text($size), "\0", '_'), strtr($text, 'a', "\0"), str_replace('a', 'b', $text),
    substr_count($text, "\0"), strtr($text, 'ab', 'ba'), dirname($text, 3), str_pad('', $size, any_text(5)), parse_url("//h/$text")]);
digest('order', function ($size) {
    $left = any_text($size);
    $right = substr_replace($left, any_text(mt_rand(0, 1)), mt_rand(0, $size), 1);
    return [strcmp($left, $right), strcasecmp(strtoupper($left), $right), substr_compare($left, $right, 0), strncmp($left, $right, 20),
        str_starts_with($left, $right), str_ends_with($left, $right), strpos("$left$left$right", $right)];
});
digest('characters', function ($size) {
    $text = strtr(text($size, 'aaaaabcd'), ['b' => 'é', 'c' => '東', 'd' => '😀']);
    return [mb_strlen($text), mb_substr($text, mt_rand(0, $size), mt_rand(0, 40)), mb_check_encoding(substr($text, 0, $size))];
});
digest('numbers', function ($size) {
    $text = ['', '', '-', ' +', '00'][mt_rand(0, 4)] . text($size, ['0123456789', '09', '9'][mt_rand(0, 2)])
        . ['', '', '', 'e', '.', '.5', 'e-3', ' ', ':', '/'][mt_rand(0, 9)];
    return [is_numeric($text), (int) $text, (float) $text, is_numeric($text) ? $text + 0 : null, intval($text, 16), intval($text, 8)];
});
digest('limits', fn($size) => [($text = '922337203685477' . 5770 + $size) + 0, "-$text" + 0, ('922337203685477' . (5770 + $size)) + 0,
    ('-922337203685477' . (5770 + $size)) + 0, ('9007199254740993' . str_repeat('0', $size) . mt_rand(0, 1)) + 0]);
digest('floats', function ($size) {
    ini_set('precision', $size % 19 - 1);
    $floats = [mt_rand() / 10.0 ** mt_rand(0, 14), mt_rand(0, 99) / 8.0, 1 / mt_rand(1, 999), -1.0 * mt_rand() * mt_rand(),
        10.0 ** mt_rand(-8, 20), 10 - 10.0 ** -mt_rand(0, 15), mt_rand(0, 9999) / 1000.0, 0.0, -0.0];
    return [implode(' ', $floats), json_encode($floats), array_map(fn($number) => round($number, 2, mt_rand(1, 8)), $floats)];
});
foreach (['/\s+/', '/\W/', '/[^a-z]+/i', '/[a-b\]]/', '/[\x80-\xff]+/', '/\h+/', '/\H/', '/[]a]+/', '/[ab]+/U', '/[[:digit:]]+/', '/[a]+/', '/[^a]/',
    '/[\d\/][a]/', '/^z/i', '/[ab]+/A', '/\G(?:a|\0)/', '/a{20}/', '/^(?=a)|^$/', '/^a?/', '/(*MARK:m)b/'] as $pattern) {
    digest($pattern, fn($size) => [preg_split($pattern, $text = any_text($size)), preg_replace($pattern, '-', $text),
        preg_replace($pattern, '<$0>', $text, 3), preg_match_all($pattern, $text, $all), $all,
        preg_match($pattern, $text, $one, PREG_OFFSET_CAPTURE, mt_rand(0, $size)), $one]);
}
digest('patterns that change', function ($size) {
    static $pattern = '/a/';
    $pattern[1] = any_text(1) === 'a' ? 'a' : 'b';
    return preg_match($pattern, 'a');
});
digest('packing', fn($size) => [@unpack('n*', $text = any_text($size)), @unpack('C2a/h3b/H*c', $text), @unpack('C/N2/A*x', $text),
    pack('v*', 7, ...range(0, $size))]);

// Names that are asked for before and after they come to exist.
for ($round = 0; $round < 2; $round++) {
    var_dump(function_exists('\Later'), class_exists('later'), defined('LATER'), is_callable('later'), ini_get('user_agent'));
    if ($round === 0) {
        eval('function later() {} class Later {} const LATER = 1;');
        ini_set('user_agent', 'someone');
    }
}

// An alias has no slot until the program mentions it.
class_alias('Later', $alias = 'Made' . mt_rand(1, 1) . 'Up');
var_dump(class_exists(strtoupper($alias)), @class_alias('Later', strtolower($alias)), eval('return new Made1Up;'));

function all_arguments() { return func_get_args(); }
function spread(array $list) { return all_arguments(0, ...$list); }
digest('arrays', function ($size) {
    $scalar = fn() => [mt_rand(0, 9), (string) mt_rand(0, 9), any_text(1), 1.0, null][mt_rand(0, 4)];
    $list = array_map($scalar, array_fill(0, $size, 0));
    $map = array_flip(array_map(strval(...), $list));
    $ints = array_map(fn() => mt_rand(-99, 99), $list);
    $record = ['a' => $ints, 'b' => ['c' => $size, 'd' => [$list]]];
    next($list);
    $spliced = $list;
    return [array_unique($list), array_diff($list, [1, '2', 'a']), array_intersect($list, $ints), array_diff_key($map, $ints),
        key(array_filter($list, fn() => true)), key(array_slice($list, 0)), array_splice($spliced, mt_rand(0, 9), 3, [1, 2]), $spliced,
        min([0, ...$ints]), max([...$ints, 0.5]), array_search(7, $ints), count($record, COUNT_RECURSIVE), array_map(count(...), $record),
        array_replace_recursive($record, ['b' => ['d' => [$ints], 'e' => []]]), spread($ints), compact('size', 'ints')];
});
