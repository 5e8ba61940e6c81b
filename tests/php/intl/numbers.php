<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[$f = new NumberFormatter('en_US', NumberFormatter::DECIMAL), $f->format(1234567.891), $f->format(PHP_INT_MAX), $f->format(12.7, $f::TYPE_INT32), $f->format(12.7, $f::TYPE_INT64), $f->format(3, $f::TYPE_DOUBLE), $f->format(NAN), $f->format(1 << 33, 1), $f->format('12')]
array_map(fn($style) => numfmt_format(numfmt_create('en_US', $style), 1234), [0, 2, 3, 4, 5, 6, 7, 10, 11, 12, 14, 15])
[new NumberFormatter('de', 0, '#,##0.000')->format(1234.5), new NumberFormatter('en', 9, '0: none; 1: some;')->format(4)]
[$m = new NumberFormatter('de_DE', 2), $m->formatCurrency(1234.5, 'USD'), numfmt_format_currency($m, 1234.5, 'JPY'), $m->format(1), $m->formatCurrency(1, '')]
$m->formatCurrency(1, 'E')
$m->formatCurrency(1, "\xff")
[$m->parseCurrency("9,50\u{a0}$", $currency), $currency, $at = 1, $m->parseCurrency("x9\u{a0}€y", $currency, $at), $currency, $at]
[$m->parseCurrency('x', $currency), $currency]
[$f->parse('1,234.5'), $f->parse('1,234.5', 1), $f->parse('9,000,000,000', 2), $at = 2, $f->parse('é 12 b', 3, $at), $at]
[$f->parse('9,000,000,000', 1), $f->getErrorCode()]
[$at = 0, $f->parse('x', 3, $at), $at, $f->getErrorMessage()]
[$at = 50, $f->parse('1', 3, $at), $at]
$f->parse("\xff")
$f->parse('1', 0)
$f->parse('1', 4)
numfmt_parse($f, '1', 9)
$f->format(1, 4)
numfmt_format($f, 1, 9)
[$f->setAttribute($f::FRACTION_DIGITS, 2), $f->setAttribute($f::ROUNDING_MODE, $f::ROUND_UP), $f->format(1.001), $f->setAttribute($f::ROUNDING_INCREMENT, 0.25), $f->getAttribute($f::ROUNDING_INCREMENT), $f->getAttribute($f::GROUPING_SIZE), $f->format(1.1)]
$f->getAttribute(99)
$f->setAttribute(99, 1)
$f->getAttribute($f::FORMAT_WIDTH)
[$f->setTextAttribute($f::NEGATIVE_PREFIX, '−'), $f->getTextAttribute($f::NEGATIVE_PREFIX), $f->setSymbol($f::GROUPING_SEPARATOR_SYMBOL, '’'), $f->getSymbol(1), $f->format(-1000), $m->getTextAttribute($f::CURRENCY_CODE)]
$f->getTextAttribute(99)
$f->setTextAttribute(99, 'a')
$f->setTextAttribute(0, "\xff")
$f->getSymbol(99)
$f->setSymbol(99, 'a')
$f->setSymbol(0, "\xff")
[$f->setPattern('0.0 x'), $f->getPattern(), $g = clone $f, $f->setPattern('0'), $g->format(2), $f->getLocale(), $f->getLocale(1)]
$f->setPattern('0.0.0#0')
$f->setPattern("\xff")
$f->getLocale(9)
new NumberFormatter('en', 99)
numfmt_create('en', 0, '0.#0')
numfmt_create('en', 0, "\xff")
new NumberFormatter('xx', 1)
[new NumberFormatter('en-GB', 1)->getLocale(1), new NumberFormatter('@numbers=arab', 1)->format(1)]
new NumberFormatter('root', 1)
unconstructed('NumberFormatter')->format(1)
clone unconstructed('NumberFormatter')
$f->__construct('en', 1)
[$l = new IntlListFormatter('en'), $l->format(['a', 2, 'é']), $l->format([]), new IntlListFormatter('de', 1)->format(['a', 'b']), new IntlListFormatter('en', 2, 2)->format(['a', 'b'])]
[$l->format(["\xff"]), $l->getErrorMessage()]
new IntlListFormatter('xx')
new IntlListFormatter(str_repeat('x', 200))
new IntlListFormatter('en', 5)
new IntlListFormatter('en', 0, 5)
clone $l
$l->x = 1
PHP);
