<?php
// The text functions of mbstring and iconv.
require __DIR__ . '/check.inc';

check(<<<'CODE'
array_map(fn($mode) => mb_convert_case("ǆa ß ΟΔΟΣ l'İ \u{19b}", $mode), range(0, 7))
[mb_strwidth("a漢\u{2630}ｱ"), mb_strimwidth('日本語です', 0, 7, '…'), mb_str_pad('é', 6, 'ab', STR_PAD_BOTH), mb_trim("\u{3000}a\u{a0}"), mb_ucfirst('ǆa')]
[mb_substr("a\xffé", 1), mb_strripos('éaÉa', 'é'), mb_strstr('aéb', 'é', true), mb_strcut('aéé', 2, 3), mb_strcut("\e\$B4A;z\e(B", 0, 9, 'JIS'), mb_str_split("\x82\xa0a", 1, 'SJIS')]
[mb_convert_kana('ｶﾞﾊﾟｳﾞa1'), mb_convert_kana('がパＡ　', 'khas'), mb_convert_kana('ｶﾞア', 'HVc')]
mb_convert_kana('', 'Aa')
[mb_encode_numericentity('aé', [128, 0xffff, 0, 0xffff], hex: true), mb_decode_numericentity('&#233;&#x41;&#', [128, 0xffff, 0, 0xffff])]
[$h = mb_encode_mimeheader('Re: plain ' . str_repeat('日本語 ', 12)), mb_decode_mimeheader($h), mb_encode_mimeheader('é 1_', 'latin1', 'Q')]
[mb_ereg('(?<a>é+)(?<b>x)?', 'aéé', $m), $m, mb_eregi_replace('(É)', '[\1\k<0>]', 'aé'), mb_split('\s+', "a\u{3000}b c", 2), mb_ereg_match('b', 'ab')]
[mb_ereg_search_init('é1 é2', 'é(\d)'), mb_ereg_search_regs(), mb_ereg_search_pos(), mb_ereg_search(), mb_ereg_replace_callback('.', fn($m) => strlen($m[0]), 'aé')]
mb_ereg('(', 'a')
mb_regex_set_options('e')
[iconv_strlen('aé'), iconv_substr("a\xe9b", 1, 1, 'latin1'), iconv_strpos('éaé', 'é', 1), iconv_strrpos("\0a\0b\0a", "\0a", 'UTF-16BE'), iconv_strlen("\xff"), iconv_get_encoding()]
[$h = iconv_mime_encode('Subject', str_repeat('Prüfung ', 9)), iconv_mime_decode($h), iconv_mime_encode('S', 'é_', ['scheme' => 'Q', 'output-charset' => 'latin1'])]
iconv_mime_decode_headers("A: 1\r\nB:=?UTF-8?Q?=C3=A9?=\r\nA: 3\r\n\r\nC: 4")
iconv_mime_decode('=?UTF-8?X?b?=')
CODE);
