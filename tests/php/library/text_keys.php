<?php
// Metaphone keys, visual Hebrew, meta tags and rewritten links.
foreach (explode(' ', 'Thompson Knight Wright laugh ghost Schwarz science Xavier aegis judge signed thumb dumber Thomas
    nation Michael which accident bacchus quickly tchotchke phone asthma Caesar yellow exhume though') as $word) {
    echo metaphone($word), ' ', metaphone($word, 2), "\n";
}
foreach (["abc \xe0\xe1\xe2 (def) \xe3.", "\xe0\xe1 [\xe2] one two\nthree \xe4\xe5 four!", 'Plain words, and more.'] as $text) {
    foreach ([0, 7] as $width) echo rawurlencode(hebrev($text, $width)), "\n";
}
print_r(get_meta_tags('data:,<meta content=\'a b\' name="og.Title"><META NAME=bare CONTENT=word><meta name="none"></head><meta name=x content=y>'));

ini_set('url_rewriter.tags', 'a=href,form=');
ini_set('url_rewriter.hosts', 'localhost');
output_add_rewrite_var('k y', 'a&"b');
echo '<a href="x?y=1#top">1</a> <A HREF=x>2</A> <a href="#top"> <a href="//localhost"> <a href="mailto:a"> <img src="x"> 1 < 2 <a hr';
echo "ef='late'>\n", '<form action="x"></form><form action="//localhost.test/"></form>', "\n";
print_r(ob_list_handlers());
ob_flush();
output_reset_rewrite_vars();
echo "<a href=\"x\">\n";
