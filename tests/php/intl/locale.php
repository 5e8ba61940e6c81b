<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[Locale::setDefault('de-CH'), Locale::getDefault(), ini_get('intl.default_locale'), new NumberFormatter('', 1)->format(1234.5), Locale::getRegion(''), Locale::canonicalize('')]
[ini_set('intl.default_locale', ''), ini_set('intl.default_locale', 'fr'), locale_get_default()]
[Locale::DEFAULT_LOCALE, locale_set_default('en_US')]
array_map(Locale::parseLocale(...), ['sl-Latn-IT-nedis-rozaj', 'de_DE@currency=DEM', 'i-klingon', 'zh-min-nan', 'en-US-x-one-two', 'x-abc', 'de-1901', 'EN_us.utf8', 'en-a-bbb-x-c', 'und', 'root', 'i-foo', 'art-lojban', 'de-u-co-phonebk'])
array_map(fn($l) => [locale_get_primary_language($l), locale_get_script($l), locale_get_region($l), locale_get_all_variants($l)], ['zh-Hant-TW', 'en', 'i-klingon', 'x-abc-DE', 'sl_IT_nedis_rozaj', 'de-CH-x-a', 'no-bok', 'sgn-CH-DE'])
array_map(Locale::canonicalize(...), ['EN-us', 'en_US.utf8', 'de-u-co-phonebk', 'zh-hant-tw@b=1;a=2', 'i-klingon', 'x-abc'])
[Locale::getKeywords('de@currency=DEM;collation=phonebook'), Locale::getKeywords('de'), Locale::getKeywords('de-u-ca-buddhist')]
[Locale::getDisplayName('sl-Latn-IT', 'de'), Locale::getDisplayLanguage('fr'), Locale::getDisplayRegion('-CH', 'fr'), Locale::getDisplayScript('zh-Hans', 'en'), Locale::getDisplayVariant('de-1901', 'en'), Locale::getDisplayRegion('en', 'en'), Locale::getDisplayLanguage('xx', ''), Locale::getDisplayName('')]
[Locale::getDisplayLanguage('i-klingon', 'en'), Locale::getDisplayRegion('i-klingon', 'en'), Locale::getDisplayLanguage('zh-min', 'en'), Locale::getDisplayLanguage('no-bok', 'en')]
Locale::getDisplayName(str_repeat('x', 200))
Locale::getDisplayName('en', str_repeat('x', 200))
Locale::getRegion(str_repeat('x', 200))
Locale::parseLocale(str_repeat('x', 200))
Locale::getRegion("a\0b")
array_map(Locale::composeLocale(...), [['language' => 'en', 'script' => 'Hans', 'region' => 'CN', 'variant0' => 'a', 'variant1' => 'b', 'variant3' => 'd', 'private1' => 'p', 'extlang' => 'e'], ['language' => 'en', 'variant' => ['a', 'b'], 'private' => ['c', 'd']], ['grandfathered' => 'i-ami', 'language' => 'x'], [], ['language' => 'a', 'private' => 'b', 'extlang0' => 'c', 'extlang3' => 'd']])
Locale::composeLocale(['region' => 'US'])
Locale::composeLocale(['language' => 1])
Locale::composeLocale(['language' => 'a', 'variant' => [1]])
[Locale::filterMatches('de-DEVA', 'de-DE'), Locale::filterMatches('de-DE_1996', 'DE_de'), Locale::filterMatches('de', '*'), Locale::filterMatches('de', 'de-DE'), Locale::filterMatches('de@a=b', 'de'), Locale::filterMatches('de@a=b', 'de', true), Locale::filterMatches('en-US', ''), Locale::filterMatches('', 'de')]
[Locale::lookup(['de-DEVA', 'de-DE-1996', 'de', 'de-de'], 'de-DE-1996-x-prv1-prv2'), Locale::lookup(['de-DE', 'fr'], 'de_de_1901', true), Locale::lookup(['fr'], 'de', false, 'en'), Locale::lookup(['fr'], 'de'), Locale::lookup([], 'de', false, 'en'), Locale::lookup(['de-x', 'de'], 'de-x-a'), Locale::lookup(['en'], '')]
Locale::lookup([1], 'de')
Locale::lookup([''], 'de')
[Locale::acceptFromHttp('da, en-gb;q=0.8'), Locale::acceptFromHttp('xx, fr-ch;q=0.5'), Locale::acceptFromHttp('xx')]
Locale::acceptFromHttp('')
Locale::acceptFromHttp(str_repeat('x', 200))
[Locale::isRightToLeft('ar'), Locale::isRightToLeft(''), Locale::addLikelySubtags('zh_TW'), Locale::minimizeSubtags('en_Latn_US'), locale_add_likely_subtags('')]
Locale::addLikelySubtags(str_repeat('x', 100))
Locale::minimizeSubtags(str_repeat('x', 100))
[$b = new ResourceBundle('de', 'ICUDATA-lang'), $b['Languages']['fr'], $b->get('Languages')->get('en'), count($b['Scripts']) > 50, resourcebundle_get($b, 'Languages')::class]
[$n = ResourceBundle::create('en', null)['calendar']['gregorian']['monthNames']['format']['wide'], $n[1], $n->count(), array_slice(iterator_to_array($n), 10, null, true), $n->getIterator()]
[$s = new ResourceBundle('supplementalData', 'ICUDATA', false), $s['weekData']['US'], array_slice(iterator_to_array($s['weekData']), 0, 1), in_array('de_CH', ResourceBundle::getLocales(''))]
[$b['nothing'], $b->getErrorCode(), $b->getErrorMessage()]
$n[99]
$n[PHP_INT_MAX]
$b['']
$b->get('')
$b[1.5]
$b[] = 1
$b['a'] = 1
isset($b['Languages'])
[new ResourceBundle('de_CH', null)->get('Ellipsis', false), intl_get_error_code() < 0, Normalizer::normalize('')]
new ResourceBundle('xx', null, false)
ResourceBundle::create('en', 'nothing')
ResourceBundle::getLocales('nothing')
unconstructed('ResourceBundle')->get('a')
$b->__construct('en', null)
PHP);
