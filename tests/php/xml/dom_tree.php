<?php
require __DIR__ . '/helpers.inc';

$d = document('<!DOCTYPE a [<!ENTITY e "v"><!NOTATION n SYSTEM "s">]><a xmlns:p="urn:p" k="1">t&e;<b/><?p d?><!--c--><![CDATA[x]]></a>');
$a = $d->documentElement;
$d->documentURI = 'urn:doc';
var_dump($a->attributes[0], $a->childNodes, $a->getAttributeNode('xmlns:p'), $d->doctype->notations->item(0));
foreach ($a->childNodes as $index => $node) show("child $index", fn () => [$node::class, $node->nodeType, $node->nodeName, $node->nodeValue, $node->textContent]);
show('entities', fn () => names($d->doctype->entities));
show('identity', fn () => $a->firstChild->parentNode === $a && $a->ownerDocument === $d);
show('no plain properties', fn () => [get_object_vars($a), (array) $a, isset($a->firstChild), empty($a->nextSibling)]);
show('read-only', fn () => $a->tagName = 'x');
show('unset', function () use ($a) { unset($a->tagName); });
show('typed', fn () => $a->nodeValue = []);
show('deprecated', fn () => $d->actualEncoding);
show('serialize', fn () => serialize($a));
show('unserialize', fn () => unserialize('O:11:"DOMDocument":0:{}'));
show('no node', fn () => new DOMNode()->nodeName);
show('no node', fn () => new DOMNode()->hasChildNodes());
show('offsets', fn () => [$a->childNodes['2']->nodeName, $a->childNodes[9], isset($a->attributes['k']), isset($a->attributes['z'])]);
show('offset write', fn () => $a->childNodes[0] = 1);

echo "-- Changing children\n";
$d = document('<r><a/><b/><c/></r>');
$r = $d->documentElement;
[$a, $b, $c] = iterator_to_array($r->childNodes);
$step = fn (string $label, callable $action) => show($label, function () use ($action, $d, $r) { $action(); return $d->saveXML($r); });
$step('move', fn () => $r->insertBefore($c, $a));
$step('replace', fn () => $r->replaceChild($d->createElement('n', 'x &amp; y'), $b));
$step('append', fn () => $a->append('1', $b, '2'));
$step('before', fn () => $b->before($c, '3'));
$step('replaceWith', fn () => $b->replaceWith('4', $b, '5'));
$step('normalize', fn () => $r->normalize());
show('merged', fn () => names($a->childNodes));
$step('adjacent', fn () => $a->insertAdjacentElement('afterEnd', $c));
$step('fragment', function () use ($d, $r) { $f = $d->createDocumentFragment(); $f->appendXML('<f>1</f>2'); $r->appendChild($f); });
$step('cycle', fn () => $b->appendChild($r));
$step('foreign', fn () => $r->appendChild(document('<o/>')->documentElement));
$step('not a child', fn () => $r->removeChild($b));
$step('bad argument', fn () => $r->append(1));
$step('constructed', fn () => $r->appendChild(new DOMElement('q:e', 'v', 'urn:q')));
$step('constructed is read-only', fn () => new DOMElement('e')->appendChild(new DOMText('t')));
$step('text content', fn () => $r->textContent = '<&>');
$d->strictErrorChecking = false;
show('lenient', fn () => $d->createElement('1'));

echo "-- Live lists\n";
$d = document('<r><a/><x><a/></x></r>');
$list = $d->getElementsByTagName('a');
show('before', fn () => [$list->length, $list[1]->parentNode->nodeName]);
$d->documentElement->prepend($d->createElement('a'));
show('after', fn () => [count($list), $list[1]->parentNode->nodeName]);
foreach ($list as $element) $element->remove();
show('removing while iterating skips', fn () => $d->saveXML($d->documentElement));

echo "-- Attributes and namespaces\n";
$d = document('<r xmlns="urn:d" xmlns:p="urn:p"><c p:k="1"/></r>');
$r = $d->documentElement;
$c = $r->firstChild;
$c->setAttribute('t', 'a&b<');
$c->setAttributeNS('urn:q', 'q:k', '2');
$c->setAttributeNS('http://www.w3.org/2000/xmlns/', 'xmlns:z', 'urn:z');
$c->toggleAttribute('on');
$c->className = 'x y';
$c->appendChild($d->createElementNS('urn:p', 'p:same'));
$c->appendChild($d->createElementNS('urn:o', 'other'));
echo $d->saveXML();
show('get', fn () => [$c->getAttribute('p:k'), $c->getAttributeNS('urn:q', 'k'), $r->getAttribute('xmlns'), $c->getAttributeNames()]);
show('look up', fn () => [$c->lookupPrefix('urn:p'), $c->lookupNamespaceURI(null), $c->isDefaultNamespace('urn:d')]);
show('by namespace', fn () => names($d->getElementsByTagNameNS('urn:p', '*')));
show('bad prefix', fn () => $d->createElementNS(null, 'p:a'));
$c->setIdAttribute('t', true);
show('id', fn () => [$d->getElementById('a&b<') === $c, $d->getElementById('no')]);
show('clone', fn () => [$d->saveXML($c->cloneNode()), $c->isEqualNode(clone $c), $c->cloneNode(true)->isEqualNode(clone $c)]);
show('position', fn () => [$r->compareDocumentPosition($c), $c->lastChild->compareDocumentPosition($c->firstChild), $r->contains($c), $c->getNodePath()]);
show('canonical', fn () => [$c->C14N(), $c->lastChild->C14N(true), $d->C14N(false, false, ['query' => '//p:same', 'namespaces' => ['p' => 'urn:p']])]);

echo "-- Character data\n";
$t = $r->appendChild($d->createTextNode('añb€c'));
show('substring', fn () => [$t->length, $t->substringData(1, 3), $t->substringData(5, 1)]);
show('edit', fn () => [$t->replaceData(1, 1, 'ü'), $t->insertData(5, '!'), $t->deleteData(0, 1), $t->data]);
show('split', fn () => [$t->splitText(2)->data, $t->data, $t->wholeText]);
show('range', fn () => $t->substringData(9, 1));

echo "-- Own classes\n";
class Fancy extends DOMElement
{
    public function __get(string $name): string { return "magic $name"; }
}
$d = document('<r><a/></r>');
$d->registerNodeClass(DOMElement::class, Fancy::class);
show('registered', fn () => [$d->documentElement::class, $d->documentElement->other, $d->createElement('x')::class, (clone $d)->documentElement::class]);
show('unrelated', fn () => $d->registerNodeClass(DOMText::class, Fancy::class));
$implementation = new DOMImplementation();
echo $implementation->createDocument('urn:d', 'p:r', $implementation->createDocumentType('r', 'public', 'system'))->saveXML();
