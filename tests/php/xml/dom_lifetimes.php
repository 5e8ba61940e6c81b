<?php
// Nodes stay usable whatever happens to the trees and documents that they came from.
require __DIR__ . '/helpers.inc';

$inner = document('<r xmlns:p="urn:p"><a><p:b p:k="v">text</p:b></a></r>')->getElementsByTagName('b')[0];
$attribute = $inner->attributes[0];
$inner->ownerDocument->documentElement->remove();
show('after its ancestors', fn () => [$inner->parentNode, $inner->namespaceURI, $inner->ownerDocument->saveXML($inner)]);
unset($inner);
show('after its element', fn () => [$attribute->ownerElement, $attribute->nodeName, $attribute->namespaceURI, $attribute->value]);

$d = document('<old><child/></old>');
$old = $d->documentElement;
$d->loadXML('<new/>');
show('after a reload', fn () => [$old->firstChild->nodeName, $old->ownerDocument === $d, $d->documentElement->nodeName]);

$source = document('<!DOCTYPE r [<!ENTITY e "v">]><r xmlns:p="urn:p"><p:a p:k="1" xml:id="i">&e;<b>t</b></p:a></r>');
$deep = $source->getElementsByTagName('b')[0];
$d->documentElement->appendChild($d->adoptNode($source->documentElement->firstChild));
show('id after adoption', fn () => $source->getElementById('i'));
unset($source);
show('adopted', fn () => [$deep->ownerDocument === $d, $d->saveXML($d->documentElement)]);

$d = document('<!DOCTYPE r [<!ENTITY e "<i>v</i>">]><r>&e;</r>');
$entity = $d->doctype->entities[0];
$d->removeChild($d->doctype);
show('entity after its DTD', fn () => [$entity->nodeName, $d->saveXML($d->documentElement)]);

$d = document('<r a="1"><b>old</b></r>');
[$text, $value] = [$d->documentElement->firstChild->firstChild, $d->documentElement->attributes[0]->firstChild];
$d->documentElement->nodeValue = 'new';
$d->documentElement->setAttribute('a', '2');
show('replaced texts', fn () => [$text->data, $text->parentNode, $value->data, $value->parentNode]);

$xml = simplexml_load_string('<r><a><b>1</b></a></r>');
$b = $xml->a->b[0];
$element = dom_import_simplexml($b);
unset($xml->a, $xml);
show('shared with SimpleXML', fn () => [(string) $b, $element->textContent, simplexml_import_dom($element)->getName()]);

$d = new DOMDocument();
$top = $d->createElement('leaf');
for ($i = 0; $i < 3000; $i++) {
    $parent = $d->createElement('n');
    $parent->appendChild($top);
    $top = $parent;
}
show('deep', fn () => [$top->getElementsByTagName('*')->length, $top->isEqualNode($top->cloneNode(true))]);

class Tracked extends DOMElement
{
    public $self;
    public function __destruct() { echo "destroyed $this->nodeName\n"; }
}
$d = document('<r/>');
$d->registerNodeClass(DOMElement::class, Tracked::class);
$d->documentElement->self = $d->documentElement;
echo "collecting\n";
gc_collect_cycles();
