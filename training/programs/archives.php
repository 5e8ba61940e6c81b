<?php
// Data in bulk: an index of words that is paged, merged, packed into bytes, stored and read back.
require __DIR__ . '/common.inc';

$file = tmpfile();
$everything = [];
foreach (range(1, 150) as $round) {
    $text = implode(' ', times(120, fn() => sentence()));
    $words = explode(' ', $text);
    $places = [];
    foreach ($words as $place => $word) {
        $places["$word:" . $place % 90] = $place;
    }
    $newest = array_reverse($places);
    $page = array_slice($newest, mt_rand(0, 50), 400);
    $everything = array_slice(array_merge($words, array_values($page), $everything), 0, 2000);

    $format = pick(['n', 'N', 'V', 'C']) . '*';
    rewind($file);
    fwrite($file, pack($format, ...array_values($page)));
    rewind($file);
    $numbers = unpack($format, fread($file, 1024));
    for ($at = 0; $at < 600; $at += 12) {
        $head = unpack('vtype/Vlength/a6label', $text, $at);
        $text = substr_replace($text, pack('vVa6', $head['type'], $head['length'], $head['label']), $at, 12);
    }

    $query = 'q=' . urlencode($text) . '&from=' . rawurlencode(sentence(60));
    parse_str($query, $fields);
    echo array_sum($numbers), count(get_object_vars((object) $page)), strlen($fields['q']), count(array_reverse($everything)), "\n";
}
