<?php
// ICU 72 crashes on these if it is given them as they are, so the expected output is not PHP's.
foreach (['Europe/Paris', 'abcdefghijkl', 'en@calendar=', 'en@a=b;;'] as $locale) {
    echo new IntlDatePatternGenerator($locale)->getBestPattern('y'), ' ', msgfmt_format_message($locale, '{0,date,::y}', [1e8]), ' ',
        substr(datefmt_format_object(new DateTime('2020-01-01'), null, $locale), 0, 4), "\n";
}
foreach ([NumberFormatter::CURRENCY, NumberFormatter::SPELLOUT, NumberFormatter::DECIMAL_COMPACT_SHORT] as $style) {
    foreach ([['1', 0], ['1', 1], ['x$1', 1], ['$1', 9], ['$1', -1]] as [$text, $offset]) {
        echo json_encode(new NumberFormatter('en', $style)->parseCurrency($text, $currency, $offset)), ' ';
    }
    echo "\n";
}
var_dump(msgfmt_create('en', str_repeat('{a,select,other{', 30000) . str_repeat('}}', 30000)), intl_get_error_message());

$rules = new IntlRuleBasedBreakIterator('[a-z]+; [^a-z];')->getBinaryRules();
$iterator = new IntlRuleBasedBreakIterator(substr_replace($rules, str_repeat("\xff", 64), 80, 64), true);
$iterator->setText('ab c');
echo json_encode(iterator_to_array($iterator)), "\n";

foreach (['%a: 0: =%b=; 10: ten; %b: 0: zero; 5: =%a=;', '%a: 0: <%b<; %b: 0: <%a<;', '%a: 0: =%b=; %b: 0: zero; 10: ten[ >%a>];'] as $rules) {
    var_dump((clone new NumberFormatter('en', NumberFormatter::PATTERN_RULEBASED, $rules))->parse('ten'));
}
