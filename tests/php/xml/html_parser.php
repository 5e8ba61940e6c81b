<?php
// The rules of the HTML Standard, case by case and on seeded tag soup.
require __DIR__ . '/helpers.inc';
require __DIR__ . '/tag_soup.inc';

use Dom\HTMLDocument;

foreach ([
    '',
    '<title>a &amp; <b></title><p>one<p>two<ul><li>a<li>b</ul>',
    '<b>1<p>2</b>3</p><a>4<a>5',
    '<b><i><u><s><em><div>a</b>b',
    '<p><b><b><b><b>a<p>b',
    '<table>a<b><tr><td>b<td>c</table>d',
    '<?xml version="1.0"?><!DOCTYPE html>',
    '<p><table></table>',
    '<!DOCTYPE html><p><table></table>',
    '<select><option>a<optgroup><option>b<hr><div>c</div><input>d',
    '<template><td>a</td><template><col></template></template>',
    '<frameset><frame>a <noframes><p></noframes></frameset>',
    '<svg viewbox=1 xlink:href=a><foreignobject><p>a</p></foreignobject><![CDATA[<]]><clippath/><b>c',
    '<math><mi><b>a</b></mi><annotation-xml encoding=TEXT/HTML><p>b',
    '<script><!--<script></script>--></script><textarea>' . "\n\na</textarea><plaintext></plaintext>",
    '&notit; &notin; &amp &AMP &apos &#x80; &#0; &nvlt; <a href="?a&copy=1&copy;&copyx" A=1 a=2>',
    "a\r\nb\rc\0d\xffe<!--\0--><?x?></3><!-->",
] as $html) {
    show(json_encode($html, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE), fn () => HTMLDocument::createFromString($html, LIBXML_NOERROR)->saveHtml());
}

echo "Errors\n";
HTMLDocument::createFromString("<p a='1'b>é&amp x\n<b><div></b></span><table>x</table><!--a--!>.");
libxml_use_internal_errors(true);
HTMLDocument::createFromString("<!DOCTYPE html>\n  </title>&#0;<p>");
show('kept', libxml_get_errors(...));
libxml_use_internal_errors(false);

echo "Tag soup\n";
for ($seed = 0; $seed < 10; $seed++) {
    mt_srand($seed);
    $results = '';
    for ($i = 0; $i < 20; $i++) $results .= HTMLDocument::createFromString(tag_soup(20), LIBXML_NOERROR)->saveHtml();
    echo "$seed: ", md5($results), "\n";
}

echo "Depth\n";
foreach (['<div>', '<b>', '<template>', '<table><td>', '<svg>', 'a</x>'] as $piece) {
    show($piece, fn () => strlen(HTMLDocument::createFromString(str_repeat($piece, 2000), LIBXML_NOERROR)->saveHtml()));
}
