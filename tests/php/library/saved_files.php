<?php
// INI, CSV and JSON as editors and spreadsheets save them.
$forms = [
    'CRLF' => fn($text) => str_replace("\n", "\r\n", $text),
    'CR' => fn($text) => strtr($text, "\n", "\r"),
    'BOM' => fn($text) => "\u{feff}$text",
    'Latin-1' => fn($text) => str_replace('é', "\xe9", $text),
    'no final line end' => rtrim(...),
];
foreach ($forms as $name => $save) {
    $rows = [];
    $csv = fopen('data:;base64,' . base64_encode($save("name,note\nCafé,\"two\nlines\"\n")), 'r');
    while ($row = fgetcsv($csv, escape: '')) $rows[] = $row;
    $read = [parse_ini_string($save("name = Café ; here\n[part]\nlist[] = \"a b\"\n"), true), $rows, json_decode($save("[\n\"Café\"]\n"))];
    echo $name, ' ', json_last_error_msg(), ' ', addcslashes(serialize($read), "\0..\37\177..\377"), "\n";
}
