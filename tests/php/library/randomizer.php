<?php
// The engines and the randomizer.
require __DIR__ . '/check.inc';

use Random\{Engine, IntervalBoundary, Randomizer};

function draws(Engine $engine): array
{
    $r = new Randomizer($engine);
    return [
        $r->nextInt(), $r->getInt(-5, 99), $r->getInt(0, 1 << 50), $r->nextFloat(),
        array_map(fn($boundary) => [$r->getFloat(-3, 1e10, $boundary), $r->getFloat(-1e300, 2, $boundary)], IntervalBoundary::cases()),
        bin2hex($r->getBytes(11)), $r->getBytesFromString("abcde", 20), $r->shuffleBytes("abcdef"), $r->shuffleArray([1, 2, 3, 4]),
        $r->pickArrayKeys(range(1, 9), 7), unserialize(serialize($r))->nextInt(), bin2hex((clone $engine)->generate()),
    ];
}

function stuck(string $bytes): Randomizer
{
    return new Randomizer(new class($bytes) implements Engine {
        public function __construct(private string $bytes) {}
        public function generate(): string { return $this->bytes; }
    });
}

check(<<<'CODE'
draws(new Random\Engine\Mt19937(3))
draws(new Random\Engine\PcgOneseq128XslRr64('0123456789abcdef'))
draws(new Random\Engine\Xoshiro256StarStar(3))
$e = new Random\Engine\PcgOneseq128XslRr64(5); $e->jump(12345); return serialize($e)
$e = new Random\Engine\Xoshiro256StarStar(5); $e->jump(); $e->jumpLong(); return serialize($e)
stuck('abc')->nextFloat()
stuck('')->nextInt()
stuck("\xff")->getInt(0, 100)
stuck("\0")->pickArrayKeys(range(1, 9), 3)
(new Random\Randomizer)->getFloat(1, 1)
strlen((new Random\Randomizer)->getBytes(9))
new Random\Engine\Xoshiro256StarStar('a')
CODE);
