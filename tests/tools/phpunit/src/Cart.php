<?php
// PHPUnit 9 takes the deprecations that loading these raises for a failure to read the result of a process.
class_exists(PHPUnit\Framework\ExpectationFailedException::class);
class_exists(PHPUnit\Framework\ExceptionWrapper::class);

interface Prices {
    public function of(string $item, int|float $amount = 1): float;
}

class Cart {
    public static int $made = 0;
    private array $items = [];

    public function __construct(private readonly Prices $prices) {
        self::$made++;
    }

    public function add(string $item): static {
        $this->items[] = $item !== '' ? $item : throw new InvalidArgumentException('no item');
        return $this;
    }

    public function total(): float {
        return array_sum(array_map($this->prices->of(...), $this->items));
    }
}
