<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[$c = new Collator('de'), $c->compare('ä', 'b'), collator_compare($c, 'a', 'A'), $c->compare('', ''), collator_create('sv')->compare('ä', 'b')]
[$c->getStrength(), $c->setStrength(Collator::PRIMARY), $c->compare('a', 'Ä'), $c->getAttribute(Collator::STRENGTH), $c->setStrength(-1)]
[$c->setAttribute(Collator::NUMERIC_COLLATION, Collator::ON), $c->compare('a10', 'a9'), $c->setAttribute(7, 16)]
[$c->getLocale(Locale::VALID_LOCALE), $c->getLocale(Locale::ACTUAL_LOCALE), $c->getSortKey('a') < $c->getSortKey('B'), strlen($c->getSortKey('')), $c->getErrorMessage()]
[$a = ['x' => 'b', 'Ä', 'a', 'B', '10', '9', 9.5, 'Z'], $c->sort($a), $a]
[$a = ['b', 'Ä', '10', '9', 9.5], $c->sort($a, Collator::SORT_STRING), $a]
[$a = ['10', '9a', 'b', 1.5, '1e1', -1], collator_sort($c, $a, Collator::SORT_NUMERIC), $a]
[$a = ['x' => 'b', 'y' => 'Ä', 5 => 'a'], $c->asort($a), $a]
[$a = ['x' => 'b', 'Ä', 3, 'a', 1], $c->sortWithSortKeys($a), $a]
[$a = [true, 'b', [1], new Exception('a'), 'a', 0], $c->sort($a), $a]
[$a = ['b', "\xff", 'a'], $c->sort($a), $a]
[$a = ['b', "\xff", 'a'], $c->sortWithSortKeys($a), $a]
[$c->compare("\xff", 'a'), $c->getErrorCode(), collator_get_error_message($c), $c->compare('a', 'b'), $c->getErrorCode()]
$c->compare("\xff", 'a')
$c->compare('a', "\xff")
$c->getSortKey("\xff")
$c->getAttribute(99)
$c->setAttribute(99, 1)
$c->getLocale(9)
new Collator(str_repeat('x', 200))
collator_create(str_repeat('x', 200))
collator_create('en@colStrength=nothing')
[new Collator('')->getErrorCode(), new Collator('xx')->getErrorMessage()]
unconstructed('Collator')->compare('a', 'b')
unconstructed('Collator')->getStrength()
$c->__construct('en')
clone $c
PHP);
