<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
array_map(fn($form) => bin2hex(Normalizer::normalize("Å\u{FB01}e\u{301}", $form)), [4, 8, 16, 32, 48])
[normalizer_normalize(''), normalizer_normalize('ABC', Normalizer::FORM_KC_CF), normalizer_normalize("a\0b")]
normalizer_normalize("\xff")
normalizer_normalize('a', 1)
[normalizer_is_normalized("e\u{301}"), Normalizer::isNormalized("e\u{301}", Normalizer::NFD), normalizer_is_normalized('')]
normalizer_is_normalized("\xff")
normalizer_is_normalized('a', 1)
[Normalizer::getRawDecomposition('é'), Normalizer::getRawDecomposition('a'), normalizer_get_raw_decomposition("\u{FB01}", 32)]
normalizer_get_raw_decomposition('ab')
normalizer_get_raw_decomposition('')
normalizer_get_raw_decomposition("\xff")
[$s = "ae\u{301}🇫🇷\r\nÉb👩‍👩‍👧é", grapheme_strlen($s), grapheme_strlen(''), grapheme_strlen("a\r\nb")]
grapheme_strlen("\xff")
[grapheme_substr($s, 1, 2), grapheme_substr($s, -2), grapheme_substr($s, 1, -6), grapheme_substr($s, 20), grapheme_substr($s, -20, 2), grapheme_substr($s, 3, -7), grapheme_substr($s, 2, 0)]
[grapheme_substr('abc', 1), grapheme_substr('abc', 4), grapheme_substr('abc', -5, 2), grapheme_substr('abc', 1, -5), grapheme_substr("a\r\nb", 2)]
grapheme_substr("\xff", 0)
grapheme_substr('a', PHP_INT_MAX)
grapheme_substr('a', 0, PHP_INT_MAX)
[grapheme_strpos($s, 'b'), grapheme_strpos($s, 'é'), grapheme_strpos($s, 'e'), grapheme_strpos($s, 'é', 2), grapheme_strpos($s, 'é', -1), grapheme_strpos($s, '👩'), grapheme_strpos($s, 'a', 8)]
[grapheme_strpos($s, ''), grapheme_strpos($s, '', 3), grapheme_strpos($s, '', -2), grapheme_strrpos($s, ''), grapheme_strrpos($s, '', 2), grapheme_strrpos($s, '', -2), grapheme_strpos('', 'é'), grapheme_strpos('', '')]
[grapheme_stripos($s, 'é', 2), grapheme_stripos($s, 'B'), grapheme_strripos($s, 'É'), grapheme_strripos($s, 'É', -2), grapheme_stripos('Straße', 'SS'), grapheme_stripos('ßßx', 'X')]
[grapheme_strrpos($s, 'é'), grapheme_strrpos($s, 'é', -1), grapheme_strrpos($s, 'é', -2), grapheme_strrpos($s, 'a', 1), grapheme_strrpos('éabab', 'ab', -2), grapheme_strrpos('éabab', 'ab', -3)]
[grapheme_strpos('abcabc', 'c', 3), grapheme_strrpos('abcabc', 'bc', -2), grapheme_strrpos('abcabc', 'bc', -3), grapheme_stripos('abC', 'c', -1), grapheme_strripos('aBb', 'B'), grapheme_strpos("a\r\nb", 'b'), grapheme_strpos("a\1b", 'ab'), grapheme_strpos("é\1b", 'éb')]
[grapheme_stripos('Iİ', 'i', 0, 'tr'), grapheme_strpos('xÉ', 'e', 0, 'en-u-ks-level1'), grapheme_strpos('xE', 'e', 0, 'en-u-ks-level1'), grapheme_stripos('xÉ', 'e', 0, 'en-u-ks-level1')]
grapheme_strpos($s, 'a', 9)
grapheme_strpos('abc', 'a', -4)
grapheme_strrpos($s, 'a', -9)
grapheme_strpos("é\xff", 'a')
grapheme_strpos('é', "\xff")
[grapheme_strstr('éab', 'a'), grapheme_strstr($s, 'é', true), grapheme_stristr('éab', 'B', true), grapheme_strstr($s, 'z'), grapheme_stristr('aBc', 'b'), grapheme_strstr('é', ''), grapheme_stristr('ßßxy', 'X')]
[grapheme_str_split($s), grapheme_str_split($s, 3), grapheme_str_split('')]
grapheme_str_split('a', 0)
grapheme_str_split("a\xffb")
[grapheme_levenshtein("e\u{301}tat", 'étage'), grapheme_levenshtein('', 'ab', 3), grapheme_levenshtein('ab', '', 1, 1, 4), grapheme_levenshtein('ab', 'xb', 2, 9, 3), grapheme_levenshtein('É', 'e', locale: 'en-u-ks-level1')]
grapheme_levenshtein('a', 'b', 0)
grapheme_levenshtein('a', 'b', 1, 1, -1)
grapheme_levenshtein("\xff", 'b')
[grapheme_extract($s, 2, next: $next), $next, grapheme_extract($s, 1, 0, $next, $next), $next, grapheme_extract($s, 3, 1), grapheme_extract($s, 4, 2), grapheme_extract($s, 99, 0, -2), grapheme_extract($s, 0, 0, 1, $next), $next]
[grapheme_extract('éa', 1, 0, 1, $next), $next, grapheme_extract('abc', 2, 1, 1, $next), $next, grapheme_extract("a\r\nb", 2), grapheme_extract("a\xffb", 2)]
[grapheme_extract('abc', 1, 0, 3, $next), $next]
grapheme_extract('', 1)
grapheme_extract('é', 1, 0, 1)
grapheme_extract('a', 1, 3)
grapheme_extract('a', -1)
grapheme_extract('a', PHP_INT_MAX)
[idn_to_ascii('Bücher.example'), idn_to_ascii('faß.example'), idn_to_ascii('faß.example', 0), idn_to_ascii('faß.example', IDNA_NONTRANSITIONAL_TO_ASCII), idn_to_utf8('xn--bcher-kva.example')]
[idn_to_ascii('-a..ß', 0, 1, $info), $info, idn_to_utf8('xn--a', 0, 1, $info), $info]
idn_to_ascii(str_repeat('a.', 200))
idn_to_utf8(str_repeat('a.', 600))
idn_to_ascii('')
idn_to_ascii('a', 0, 0)
[$t = Transliterator::create('Any-Latin; Latin-ASCII; Lower'), $t->id, $t->transliterate('Привет, Ünï'), $t->transliterate('ÀÉÎ', 1), $t->transliterate('ÀÉÎ', 1, 2), $t->transliterate('')]
[transliterator_transliterate('Upper', 'straße'), transliterator_transliterate($t, 'É'), transliterator_create('Latin-Greek', 1)->id, Transliterator::create('Any-Hex')->createInverse()->transliterate('\u00E9')]
[$r = Transliterator::createFromRules('a <> b; c > dd;'), $r->id, $r->transliterate('abc'), transliterator_create_from_rules('a <> b;', 1)->transliterate('ab'), (clone $r)->id, (clone $r)->transliterate('c')]
[in_array('Latin-ASCII', Transliterator::listIDs()), print_r($r, true)]
transliterator_create('Nothing-Here')
transliterator_create("\xff")
transliterator_create('Upper', 2)
transliterator_create_from_rules('a > b; c $$ d')
transliterator_create_from_rules("\xff")
$r->createInverse()
transliterator_transliterate('Nothing-Here', 'a')
[$t->transliterate("\xff"), $t->getErrorCode(), transliterator_get_error_message($t)]
$t->transliterate('abc', 4)
$t->transliterate('abc', -1)
$t->transliterate('abc', 2, 1)
transliterator_transliterate($t, 'abc', 2, 1)
$t->transliterate('abc', 0, -2)
$t->id = 'x'
unconstructed('Transliterator')->transliterate('a')
clone unconstructed('Transliterator')
[intl_error_name(1), intl_error_name(-128), intl_error_name(999), intl_is_failure(1), intl_is_failure(-128), intl_get_error_message()]
[ini_set('intl.error_level', E_WARNING), normalizer_normalize("\xff"), ini_set('intl.error_level', 0)]
[ini_set('intl.use_exceptions', 1), normalizer_normalize("\xff")]
$t->transliterate("\xff")
(function () { try { normalizer_normalize("\xff"); } catch (IntlException $e) { return $e->getCode(); } })()
PHP);
