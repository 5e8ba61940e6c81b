<?php
require __DIR__ . '/helpers.inc';

use Dom\AdjacentPosition;
use Dom\XMLDocument;

$d = XMLDocument::createFromString('<r xmlns="urn:d" xmlns:p="urn:p"><a id="one" class="x y" p:k="1">t</a><a class="y"/><p:b><c lang="en-GB"/></p:b></r>');
$r = $d->documentElement;
$a = $r->firstElementChild;
show('nodes', fn () => [$d::class, $a::class, $a->nodeValue, $a->textContent, $d->textContent, $r->getAttributeNames(), $a->getAttribute('none')]);
show('lists', fn () => [names($r->children), $r->children === $r->children, $r->children['one'] === $a, names($r->attributes), names($d->getElementsByTagName('p:b')), count($d->getElementsByClassName('y x'))]);
show('namespaces', fn () => [$a->lookupPrefix('urn:p'), $a->lookupNamespaceURI(null), array_map(fn ($info) => [$info->prefix, $info->namespaceURI], $a->getInScopeNamespaces())]);
show('markup', fn () => [$a->outerHTML, $r->lastChild->innerHTML, $d->saveXml($r->lastChild), $a->C14N()]);
foreach (['a.y', '#one + a', 'r > * > c', '[lang|=en]', '[class~="x"]', ':not(a, r)', 'a:nth-child(2n)', ':has(> c)', ':last-child:empty', 'a:first-of-type ~ *', ':nth-last-child(-n + 2 of a)', 'a >'] as $selector)
    show($selector, fn () => array_map(fn ($e) => $e->getNodePath(), iterator_to_array($d->querySelectorAll($selector))));
show('closest', fn () => [$d->querySelector('c')->closest('r') === $r, $a->matches('.x')]);
show('XPath', fn () => [names(new Dom\XPath($d)->query('//p:b')), new Dom\XPath($d)->evaluate('count(//*)')]);

$classes = $a->classList;
show('classes', fn () => [$classes->toggle('x'), $classes->add('z', 'y'), $classes->replace('y', 'w'), $classes->value, [...$classes], $classes[1], $classes === $a->classList]);
show('bad class', fn () => $classes->add('a b'));

$step = fn (string $label, callable $action) => show($label, function () use ($action, $d, $r) { $action(); return $d->saveXml($r); });
$step('inner', fn () => $r->innerHTML = '<p:x/>&lt;<y/>');
$step('plain element', fn () => $r->append($d->createElement('plain'), 'text'));
$step('new namespaces', fn () => $r->firstChild->setAttributeNS('urn:q', 'k', "\"\n"));
$step('adjacent', fn () => $r->firstChild->insertAdjacentHTML(AdjacentPosition::AfterBegin, '<i/>'));
$step('rename', fn () => $r->firstChild->rename('urn:n', 'n:z'));
$step('legacy', fn () => $r->replaceChildren($d->importLegacyNode(document('<o xmlns:l="urn:l"><l:i/></o>')->documentElement, true)));
$step('malformed', fn () => $r->innerHTML = '<');
$step('second root', fn () => $d->append($d->createElement('other')));
$step('text in the document', fn () => $d->append('t'));
$step('read-only value', fn () => $r->nodeValue = 'v');

try {
    $d->createElement('1');
} catch (Dom\DOMException $error) {
    echo $error::class, "\n";
}

$d->formatOutput = true;
echo $d->saveXml(), "\n";
$implementation = new Dom\Implementation();
echo $implementation->createDocument('urn:d', 'p:r', $implementation->createDocumentType('r', 'public', 'system'))->saveXml(), "\n";
show('encoding', fn () => urlencode(XMLDocument::createFromString("<a>\xE9&#x20AC;</a>", 0, 'ISO-8859-1')->saveXml()));
$d = XMLDocument::createFromString('<n xmlns="urn:s"/>');
$schema = '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:s"><element name="n"><complexType/></element></schema>';
show('valid', fn () => [$d->schemaValidateSource($schema), $d->documentElement->getAttributeNames()]);
show('from SimpleXML', fn () => Dom\import_simplexml(simplexml_load_string('<a xmlns:p="urn:p"/>'))->getAttributeNames());
$page = XMLDocument::createFromString('<html xmlns="http://www.w3.org/1999/xhtml"><head/><body><br/></body></html>');
$page->title = ' A  page ';
show('XHTML', fn () => [$page->title, $page->body::class, $page->documentElement->outerHTML]);
