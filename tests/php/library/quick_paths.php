<?php
// Built-ins that work on blocks of bytes or take short cuts, against plain loops, at every size around a block's.

function check(string $what, mixed $actual, mixed $expected, mixed ...$inputs): void
{
    if ($actual !== $expected) {
        echo $what, ' ', var_export([$inputs, $actual, $expected], true), "\n";
    }
}

function random_text(int $size, string $alphabet): string
{
    for ($text = ''; strlen($text) < $size;) {
        $text .= $alphabet[mt_rand(0, strlen($alphabet) - 1)];
    }
    return $text;
}

function places(string $text, string $needle): array
{
    for ($places = [], $at = 0; $at + strlen($needle) <= strlen($text); $at++) {
        for ($same = 0; $same < strlen($needle) && $text[$at + $same] === $needle[$same];) {
            $same++;
        }
        if ($same === strlen($needle)) {
            $places[] = $at;
        }
    }
    return $places;
}

function span(string $text, string $set, bool $inside): int
{
    for ($size = 0; $size < strlen($text) && (places($set, $text[$size]) !== []) === $inside;) {
        $size++;
    }
    return $size;
}

mt_srand(7);
$digest = hash_init('md5');
foreach ([...range(0, 70), 127, 128, 129, 223, 224, 225, 500, 1500] as $size) {
    foreach (["aA\0", "abB@[`{\xc1\xe1 /", 'aaaaaaaaaaaaaaaaaaaaab'] as $alphabet) {
        $text = random_text($size, $alphabet);
        foreach ([1, 2, 3, 9, 17] as $length) {
            $needle = random_text($length, $alphabet);
            $places = places($text, $needle);
            $folded = places(strtolower($text), strtolower($needle));
            check('strpos', strpos($text, $needle), $places[0] ?? false, $text, $needle);
            check('strrpos', strrpos($text, $needle), array_last($places) ?? false, $text, $needle);
            check('stripos', stripos($text, $needle), $folded[0] ?? false, $text, $needle);
            check('strspn', strspn($text, $needle), span($text, $needle, true), $text, $needle);
            check('strcspn', strcspn($text, $needle), span($text, $needle, false), $text, $needle);
            $pieces = explode($needle, $text);
            check('explode', implode($needle, $pieces), $text, $needle);
            check('substr_count', substr_count($text, $needle), count($pieces) - 1, $text, $needle);
            foreach (['', '-', '<->'] as $other) {
                check('str_replace', str_replace($needle, $other, $text), implode($other, $pieces), $text, $needle);
            }
            $order = strcmp(strtolower($text), strtolower($text . $needle)) <=> 0;
            check('substr_compare', substr_compare($text, strtoupper($text) . $needle, 0, null, true) <=> 0, $order, $text);
            hash_update($digest, serialize([substr($text, -$length - 1, $length), substr_compare($text, $needle, 0, null, true) <=> 0]));
        }
        $encoded = base64_encode($text);
        check('base64', base64_decode($encoded, true), $text);
        check('base64 in lines', base64_decode(chunk_split($encoded, 100)), $text);
        check('base64 with a fault', base64_decode(substr_replace($encoded, "\xc1", mt_rand(0, $size), 0), true), false, $text);
        hash_update($digest, $encoded . urlencode($text) . rawurlencode($text));
    }
}
foreach ([0.5, 1.5, 2.5, 0.125, 0.375, 1.005, 9.995, 0.000001, 4294967295.5, 1e15, ...array_map(fn() => mt_rand() / mt_rand(1, 99999), range(0, 300))] as $number) {
    hash_update($digest, sprintf('%1$.0f %1$.1f %1$.2f %1$f %1$.9f %1$.10f', $number));
}
echo hash_final($digest), "\n";

// A copy of an object's properties stays apart from the object.
$object = (object) ['a' => 1, 'b' => 2];
$copy = get_object_vars($object);
$object->a = 3;
$copy['b'] = 4;
echo json_encode([$object, $copy, get_object_vars((object) ['7' => 1])[7]]), "\n";

// A name is found in any spelling, before and after its declared one.
var_dump(class_exists('LateClass'), function_exists('lateFunction'));
if (true) {
    class LateClass {}
    function lateFunction() {}
}
foreach (['LateClass', 'LATECLASS', 'LateClass', 'lateFunction', 'latefunction', 'lateFunction'] as $name) {
    echo (int) class_exists($name), (int) function_exists($name), ' ';
}
for ($number = 0; $number < 100; $number++) {
    define("Space\\NUMBER_$number", $number);
}
echo constant('space\NUMBER_3'), constant('SPACE\NUMBER_99'), (int) defined('Space\number_3'), "\n";

// Pieces are joined alike whatever the separator's size, up to the last byte.
foreach (range(0, 10) as $separator_size) {
    foreach ([2, 3, 5, 9, 200] as $count) {
        $separator = random_text($separator_size, ",;\0");
        for ($pieces = [], $expected = ''; count($pieces) < $count;) {
            $expected .= ($pieces ? $separator : '') . $pieces[] = random_text(max(mt_rand(-3, 6), 0), 'abc');
        }
        check('implode', implode($separator, $pieces), $expected, $separator, $pieces);
    }
}
foreach ([PHP_INT_MIN, PHP_INT_MAX, ...array_map(fn($digits) => 10 ** $digits, range(0, 18))] as $edge) {
    foreach ([$edge, ~$edge, -$edge, $edge - 1, 1 - $edge] as $number) {
        check('interpolation', "<$number>$number", implode(['<', $number, '>', $number]), $number);
    }
}
