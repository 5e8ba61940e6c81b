<?php
namespace Shop;

use Shop\Prices\{Rate, Tax as Duty};

/** A line of an order. */
#[Entity(table: 'lines')]
final class Line extends \Base implements \Countable
{
    use Named, Dated { Named::label insteadof Dated; Dated::label as protected day; }

    public const int|float LIMIT = 1.5;

    public private(set) ?string $note = null {
        get => "<{$this->note}>";
    }

    public static function &of(int &$first, Rate&Duty ...$more): iterable
    {
        static $made = 0;
        foreach ($more as $key => [, &$tax]) {
            yield $key => fn() => $tax?->rate ?? -$made++;
        }
    }
}

enum Size: string { case Small = 's'; }
