<?php
require __DIR__ . '/helpers.inc';

$x = simplexml_load_string('<r v="1" xmlns:p="urn:p" p:w="2"><a n="5">1.5</a><a>2</a><b><c>x</c><c/></b><e/><p:d>ns</p:d><t><![CDATA[raw]]></t></r>');
print_r($x);
var_dump($x->a, $x['v'], $x->missing);
show('json', fn () => $x);
show('casts', fn () => [(string) $x->a, (int) $x->a[1], (float) $x->a, (string) $x->t, (array) $x->b, $x->a + $x->a[1], $x->a[1] % 2]);
show('as an array', fn () => [array_sum($x->xpath('a')), http_build_query($x->b), array_keys(get_mangled_object_vars($x->b))]);
show('truth', fn () => [(bool) $x->e, (bool) $x->e[0], (bool) $x->missing, !$x->children(), (bool) $x->e->attributes()]);
show('comparison', fn () => [$x->a == '1.5', $x->a[1] == 2, $x->a[0] == $x->a[0], $x->a[0] == $x->a[1], $x->missing == null]);
show('isset', fn () => [isset($x->a[1]), isset($x->a[2]), isset($x['v']), empty($x->e), $x->no->deeper ?? 'none', property_exists($x, 'b')]);
show('count', fn () => [count($x), count($x->a), $x->b->c->count(), count($x->attributes())]);
show('namespaces', fn () => [(string) $x->children('urn:p')->d, (string) $x->attributes('p', true)->w, $x->getNamespaces(true), $x->getDocNamespaces()]);
show('xpath', fn () => array_map(strval(...), $x->xpath('//c | //@n | //p:d')));
foreach ($x as $name => $child) echo $name, ' ';
foreach (new RecursiveIteratorIterator($x, RecursiveIteratorIterator::SELF_FIRST) as $name => $child) echo $name, ' ';
echo "\n";

// Whether a list is empty is decided when it is asked, in hot code too.
$later = $x->later;
$seen = 0;
for ($i = 0; $i < 3000; $i++) {
    if ($i === 2000) $x->later = 'now';
    if ($later) $seen++;
}
show('seen', fn () => $seen);

$x = new SimpleXMLElement('<r/>');
$x->a = 'x & y';
$x->a['k'] = 1;
$x->a[] = true;
$x->deep->er = 2.5;
$x->deep->er .= '!';
$x->addChild('q:n', 'a &amp; b', 'urn:q')->addAttribute('q:k', '<', 'urn:q');
echo $x->asXML();
$x->a = 'ambiguous';
$x->a[5] = 'after a gap';
show('complex', fn () => $x->b = []);
$copy = clone $x;
unset($x->a[0], $x->deep, $copy->a);
show('unset', fn () => [$x->asXML(), $copy->asXML(), $copy->deep->asXML()]);
show('file', fn () => [$x->asXML('mem://x.xml'), simplexml_load_file('mem://x.xml')->count()]);
show('serialize', fn () => serialize($x));
show('malformed', fn () => @new SimpleXMLElement('<a>'));

class Own extends SimpleXMLElement
{
    public function __toString(): string { return '<' . parent::__toString() . '>'; }
}
show('subclass', fn () => [($own = simplexml_load_string('<r><a>1</a></r>', Own::class)->a)::class, "$own", (int) $own]);
show('wrong class', fn () => simplexml_load_string('<r/>', stdClass::class));
