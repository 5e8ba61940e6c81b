<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[IntlChar::chr(0xE9), IntlChar::chr('é'), IntlChar::ord('€'), IntlChar::ord(5), IntlChar::chr(0xD800), IntlChar::charName('é'), IntlChar::charName(1), IntlChar::charName(1, IntlChar::EXTENDED_CHAR_NAME), IntlChar::charFromName('SNOWMAN'), IntlChar::charAge('€')]
IntlChar::chr(0x110000)
IntlChar::chr('ab')
IntlChar::chr('')
IntlChar::ord("\xff")
IntlChar::charFromName('nothing')
IntlChar::charName('a', 99)
[IntlChar::toupper('é'), IntlChar::tolower(65), IntlChar::totitle('ǆ'), IntlChar::foldCase('I', IntlChar::FOLD_CASE_EXCLUDE_SPECIAL_I), IntlChar::charMirror('<'), IntlChar::getBidiPairedBracket(0x28), IntlChar::getFC_NFKC_Closure('℡'), IntlChar::getFC_NFKC_Closure('a')]
[IntlChar::charType('a'), IntlChar::charDirection('א'), IntlChar::getBlockCode('Ж'), IntlChar::getCombiningClass(0x301), IntlChar::charDigitValue('٣'), IntlChar::getNumericValue('½'), IntlChar::getNumericValue('a') === IntlChar::NO_NUMERIC_VALUE, IntlChar::digit('f', 16), IntlChar::forDigit(11, 16), IntlChar::forDigit(11)]
IntlChar::digit('f')
array_map(fn($name) => implode(array_filter(['a', 'É', '1', ' ', "\t", '_', '$', '(', 'ǅ', "\u{a0}"], IntlChar::$name(...))), array_values(preg_grep('/^is/', get_class_methods('IntlChar'))))
[IntlChar::hasBinaryProperty('a', IntlChar::PROPERTY_ALPHABETIC), IntlChar::getIntPropertyValue('中', IntlChar::PROPERTY_EAST_ASIAN_WIDTH), IntlChar::getIntPropertyMinValue(4096), IntlChar::getIntPropertyMaxValue(4096), IntlChar::getPropertyEnum('gc'), IntlChar::getPropertyName(4101), IntlChar::getPropertyValueEnum(4101, 'Lu'), IntlChar::getPropertyValueName(4101, 1, 0), count(IntlChar::getUnicodeVersion())]
IntlChar::getPropertyName(-5)
IntlChar::getPropertyValueName(-5, 1)
IntlChar::enumCharNames('a', 'c', function (...$arguments) { echo '  ', show($arguments), "\n"; })
IntlChar::enumCharNames('a', 'c', fn() => throw new Exception('stop'))
IntlChar::enumCharNames('ab', 'c', 'abs')
IntlChar::enumCharNames('a', 'c', 'abs', 99)
IntlChar::enumCharTypes(function (...$arguments) { if ($arguments[0] < 34) echo '  ', show($arguments), "\n"; })
[$s = new Spoofchecker, $s->isSuspicious('paypal'), $s->isSuspicious('pаypal', $found), $found, $s->areConfusable('HELLO', 'HELL0', $found), $found, $s->areConfusable('a', 'b'), (clone $s)->isSuspicious('aα')]
[$s->setRestrictionLevel($s::ASCII), $s->isSuspicious('é'), $s->setRestrictionLevel($s::UNRESTRICTIVE), $s->setAllowedLocales('de'), $s->isSuspicious('ж'), $s->setAllowedChars('[a-c]', 3), $s->isSuspicious('A'), $s->isSuspicious('d'), $s->setChecks($s::INVISIBLE), $s->isSuspicious('d')]
$s->areConfusable('a', 'b')
$s->setChecks(1 << 20)
$s->setRestrictionLevel(1)
$s->setAllowedChars('a')
$s->setAllowedChars('[a-]]')
$s->setAllowedChars("[\xff]")
[new Spoofchecker()->isSuspicious("\xff"), new Spoofchecker()->isSuspicious('ab漢'), new Spoofchecker()->isSuspicious('abא')]
unconstructed('Spoofchecker')->isSuspicious('a')
clone unconstructed('Spoofchecker')
PHP);
