<?php
// GMP and BCMath.
require __DIR__ . '/check.inc';

// Truth is asked in a loop, so that machine code asks it too.
function count_true(array $numbers): int
{
    $count = 0;
    for ($i = 0; $i < 300; $i++) foreach ($numbers as $number) $count += $number ? 1 : 0;
    return $count;
}

function number(string|int $text): BcMath\Number
{
    return new BcMath\Number($text);
}

check(<<<'CODE'
$g = gmp_init(7); return array_map('strval', [$g + 1, '10' - $g, $g * $g, -15 / $g, -15 % $g, $g ** 30, 1 << $g, -$g >> 1, ~$g, $g ^ 2, ++$g])
$g = gmp_init(5); return [(int) $g, (float) $g, strlen($g), $g == 5, $g <=> '6', $g == true, array_sum([$g, $g]), print_r($g, true), (array) $g]
$g = gmp_init(0); $was = (bool) $g; gmp_setbit($g, 70); return [$was, (bool) $g, (bool) clone $g, gmp_strval($g, -16)]
[count_true([gmp_init(0), gmp_init(2)]), count_true([number('0.0'), null, number(1)]), count_true([gmp_init(0), 1, 'a'])]
gmp_init(1) + []
gmp_init(1) ** -1
gmp_init(1) / 0
gmp_add(1, 'x')
gmp_abs(1e30)
gmp_intval(null)
gmp_import('abc', 2)
array_map('strval', [...gmp_div_qr(-7, 2, GMP_ROUND_MINUSINF), ...gmp_gcdext(12, 42), gmp_fact(25), gmp_powm(3, '0x100', 1001), gmp_init('0o17')])
[serialize(gmp_init(255)), (string) unserialize('C:3:"GMP":15:{s:2:"42";a:0:{}}'), bin2hex(gmp_export(258, 4, GMP_LITTLE_ENDIAN))]
[bcadd('99999999.99999999', '.00000001', 3), bcsub('1', '100000000000000000000.5', 1), bcadd('-0.001', '0', 2), bccomp('1.001', '1.002', 2)]
[bcmul('-1.25', '0.04', 3), bcdiv('1', '3', 25), bcmod('5.75', '1.3', 1), bcpow('1.01', '-3', 8), bcsqrt('2', 30), bcpowmod('-5', '3', '7', 2)]
array_map(fn($mode) => bcround('-2.5', 0, $mode) . ' ' . bcround('1250', -2, $mode), RoundingMode::cases())
bcadd(' 1', '1')
bcdiv('1', '0')
bcpow('2', '1.5')
bcscale(-1)
[bcscale(3), bcadd('1', '2'), bcscale(0)]
array_map('strval', [number('1.50') * '1.20', number('1.0') / 3, 1 / number('8.000'), number('2.0') ** -2, -number('1.5'), number(2)->sqrt()])
$n = number('2.50'); return [$n->value, $n->scale, $n > '2.4', $n == 'a', serialize($n), json_encode($n), $n->divmod('0.333', 1)]
$n = number(1); $n->value = '2'; return $n
number(1) + 'a'
number(1) & 1
number(1)->add([])
mt_srand(1); $wrong = 0; for ($i = 0; $i < 200; $i++) { [$x, $y] = [mt_rand() . '.' . mt_rand(), '-' . mt_rand() . mt_rand() . '.' . mt_rand(0, 99)]; $wrong += bcadd($x, $y, 9) !== (string) number($x)->add($y, 9); } return $wrong
mt_srand(2); $wrong = 0; for ($i = 0; $i < 200; $i++) { [$x, $y] = [mt_rand() . mt_rand() . '.' . mt_rand(), mt_rand(-99999, 99999) . '.' . mt_rand(1, 999999)]; $wrong += [bcmul($x, $y, 9), bcdiv($x, $y, 9)] !== [number($x)->mul($y, 9)->value, number($x)->div($y, 9)->value]; } return $wrong
CODE);
