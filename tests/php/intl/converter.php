<?php
require __DIR__ . '/check.inc';

class Escaping extends UConverter {
    public array $faults = [];

    function toUCallback($reason, $source, $units, &$error): string|int|array|null {
        if ($reason > self::REASON_IRREGULAR) return null;
        $this->faults[bin2hex($units)] = [$reason, $source, $error];
        $error = U_ZERO_ERROR;
        return [0x3c, 0x3e];
    }

    function fromUCallback($reason, $source, $point, &$error): string|int|array|null {
        if ($reason > self::REASON_IRREGULAR) return null;
        $this->faults[$point] = [$reason, $source, $error];
        if ($point == 0xe9) throw new Exception('refused');
        if ($point != 0xe8) $error = U_ZERO_ERROR;
        return ['&#', "$point", 59];
    }
}

check(<<<'PHP'
[UConverter::transcode('é€', 'ISO-8859-1', 'UTF-8'), UConverter::transcode('é€', 'ascii', 'UTF-8', ['to_subst' => '?']), UConverter::transcode("a\xff", 'UTF-8', 'UTF-8'), UConverter::transcode("a\xff", 'UTF-8', 'ascii', ['from_subst' => '?']), UConverter::transcode('é', 'UTF-16BE', 'utf8'), UConverter::transcode('', 'utf8', 'utf8')]
UConverter::transcode('a', 'nothing', 'utf8')
UConverter::transcode('a', 'ascii', 'utf8', ['to_subst' => 'long'])
UConverter::transcode('a', 'windows-1252', 'utf8')
[$c = new UConverter('latin1'), $c->convert('é€'), $c->convert("\xe9", true), $c->getSourceEncoding(), $c->getDestinationEncoding(), $c->getSourceType(), $c->getDestinationType(), $c->getSubstChars(), $c->setSubstChars('?'), (clone $c)->convert('€'), $c->getErrorCode(), $c->getErrorMessage()]
[$c->setSourceEncoding('nothing'), $c->getErrorCode(), $c->getErrorMessage(), $c->setDestinationEncoding('UTF-32LE'), $c->getErrorCode(), $c->convert('a')]
$c->setSubstChars('far too long')
new UConverter('nothing')
[$u = unconstructed('UConverter'), $u->getSourceEncoding(), $u->getSourceType(), $u->getSubstChars(), $u->convert('a')]
[in_array('UTF-8', UConverter::getAvailable()), in_array('latin1', UConverter::getAliases('ISO-8859-1')), UConverter::getAliases('nothing'), in_array('MIME', UConverter::getStandards()), array_map(UConverter::reasonText(...), range(0, 5))]
UConverter::reasonText(9)
[$c->toUCallback(0, 'a', 'b', $error), $error, $c->fromUCallback(1, [1], 1, $error), $c->toUCallback(3, '', '', $error)]
($k = new Escaping('ascii', 'utf8'))::class
[$k->convert("a\xffb€😀c"), $k->faults]
$k->convert('è')
(function () { try { new Escaping('ascii')->convert('é'); } catch (Exception $e) { Normalizer::normalize(''); return $e->getMessage(); } })()
new class('ascii', 'utf8') extends UConverter {}->convert("a\xff€")
PHP);
