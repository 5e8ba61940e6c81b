<?php
/** Makes HTML that is wrong in many ways, from `mt_rand`. */
function tag_soup(int $pieces): string
{
    static $families = [
        'table tbody thead tr td th caption colgroup col form input b a p template select',
        'a b i nobr font em p div li button object table td span h1 address',
        'svg math mi mtext mglyph annotation-xml foreignObject desc title font p b table td clipPath br',
        'template tr td col div b form html head body frameset script table',
        'select option optgroup hr input button div b table td textarea keygen selectedcontent p',
        'html head body frameset frame noframes noscript meta link title style p br base',
        'ul ol li dl dd dt p h1 h2 pre listing ruby rb rt rtc rp search dialog image x-y marquee form menu',
        'script style textarea title xmp iframe noembed plaintext pre p svg b',
    ];
    static $attributes = [
        ' id=a', ' ID="b"', ' type=hidden', ' color=red', ' encoding="text/html"', ' xlink:href=#x', ' viewbox=\'0 1\'',
        ' a=1 a=2', ' t="&amp;&lt&copy=&notit;<>"', '/', ' definitionurl', ' xml:lang=en', ' "=', " n\0=\0", ' b="c"d',
    ];
    static $texts = [
        'x', 'two words', ' ', "\n", "\r\n", "\t y", 'é€', "\0", "\xff", '&amp;', '&amp', '&notin;', '&notit;', '&#x41;',
        '&#128;', '&#0;', '&#xd800;', '&#;', '&nbsp;', '&no;', '&', '<', '>', '< ', '</>', '</ x>', '<!--c-->', '<!-->',
        '<!--', '-->', '<!--a--!>', '<!x>', '<?p?>', '<![CDATA[a<b]]>', '<!DOCTYPE html>',
    ];
    static $types = [
        '', '<!DOCTYPE html>', '<!DOCTYPE html>', '<!doctype HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">',
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" \'x.dtd\'>', '<!DOCTYPE x SYSTEM>',
    ];
    $pick = fn (array $choices) => $choices[mt_rand(0, count($choices) - 1)];
    $tags = explode(' ', $pick($families) . (mt_rand(0, 1) ? ' ' . $pick($families) : ''));
    $html = $pick($types);
    while ($pieces--) {
        $html .= match (mt_rand(0, 9)) {
            0, 1, 2, 3 => '<' . $pick($tags) . '>',
            4 => '<' . $pick($tags) . $pick($attributes) . '>',
            5, 6, 7 => '</' . $pick($tags) . '>',
            default => $pick($texts),
        };
    }
    return $html;
}
