<?php
// The encodings of mbstring.
require __DIR__ . '/check.inc';

// Seeded text, written in each encoding and read back.
function round_trips(): array
{
    mt_srand(1);
    $pool = mb_str_split("aZ9 +-&~\néßЖΣあがアｱ漢字한中€😄");
    $digests = [];
    foreach (array_slice(mb_list_encodings(), 4) as $encoding) {
        $text = implode(array_map(fn() => $pool[mt_rand(0, count($pool) - 1)], range(1, 60)));
        $bytes = mb_convert_encoding($text, $encoding);
        $digests[$encoding] = hash("crc32b", $bytes . mb_convert_encoding($bytes, "UTF-8", $encoding) . mb_strlen($bytes, $encoding));
    }
    return $digests;
}

check(<<<'CODE'
round_trips()
[mb_convert_encoding("\xe3\x81a\xff", 'UTF-16LE'), mb_convert_encoding("\xff\xfea\0\0\xd8", 'UTF-8', 'UTF-16'), mb_convert_encoding("\x81 \xa0", 'UTF-8', 'SJIS')]
[mb_convert_encoding("か\u{309a}か", 'SJIS-2004'), mb_convert_encoding("#\u{20e3}#", 'SJIS-DOCOMO'), mb_convert_encoding("ｶﾞ", 'CP50220'), mb_convert_encoding("\u{10000}", 'GB18030')]
[mb_check_encoding("\e\$B\$\"", 'JIS'), mb_check_encoding("+AGE-", 'UTF-7'), mb_check_encoding("&AGE-", 'UTF7-IMAP'), mb_check_encoding(["\xff" => 1])]
$all = []; foreach (['none', 'long', 'entity', 0x3013, 63] as $mode) { mb_substitute_character($mode); $all[] = mb_convert_encoding("é\xff", 'SJIS'); } return $all
[mb_convert_encoding('é€', 'HTML-ENTITIES'), mb_convert_encoding('w6k=', '8bit', 'BASE64'), mb_convert_encoding("é=\n", 'QPrint')]
array_map(fn($to) => mb_detect_encoding(mb_convert_encoding('日本語の文章です', $to), 'ASCII,UTF-8,EUC-JP,SJIS,JIS'), ['UTF-8', 'EUC-JP', 'SJIS', 'JIS'])
$o->a = ["\xe9"]; $b = "\xfc"; return [mb_convert_variables('UTF-8', 'ASCII,latin1', $o, $b), $o, $b]
[mb_language('ja'), mb_get_info('mail_charset'), mb_detect_order('auto'), mb_detect_order(), mb_parse_str('a[]=%ff', $r), $r]
mb_strlen('a', 'nope')
mb_detect_order('UTF-8,nope')
mb_chr(65, 'UTF-7')
CODE);
