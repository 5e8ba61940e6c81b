<?php
// A pattern's first searches are interpreted and its later ones run as machine code. Both must give the same.
$cases = [
    ['/(a)|(b)(c)?/', 'xb'],
    ['/\b(?<word>\w+)\s+\k<word>\b/iu', 'so Été été'],
    ['/^(?:a+)+$/', str_repeat('a', 12) . '!'],
    ['/(?:\D+|<\d+>)*[!?]/', 'foobar foobar foobar'],
    ['/^(\((?:[^()]|(?1))*\))$/', str_repeat('(', 200) . str_repeat(')', 200)],
    ['/(*MARK:first)a|(*MARK:second)b/', 'b'],
    ['/x*/', 'axb'],
];
foreach (['1000000', '5'] as $limit) {
    ini_set('pcre.backtrack_limit', $limit);
    foreach ($cases as [$pattern, $subject]) {
        $answers = [];
        for ($i = 0; $i < 20; $i++) {
            $count = preg_match_all($pattern . ($limit < 9 ? 'S' : ''), $subject, $groups, PREG_SET_ORDER);
            $answers[json_encode([$count, preg_last_error(), array_map(fn($set) => array_map(strlen(...), $set), $groups)])] = true;
        }
        echo implode(' or ', array_keys($answers)), "\n";
    }
}
