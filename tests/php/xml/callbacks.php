<?php
// A callback may pull away what libxml2 is working on. PHP itself survives only some of this.
require __DIR__ . '/helpers.inc';

$d = document('<r><a><i/></a><a><i/></a><a><i/></a></r>');
$path = new DOMXPath($d);
$path->registerNamespace('my', 'urn:my');
$path->registerPhpFunctionNS('urn:my', 'wreck', function () use ($d, $path) {
    $d->documentElement->textContent = '';
    $d->loadXML('<other/>');
    $path->__construct($d);
    return true;
});
show('XPath', fn () => names($path->query('//a[my:wreck()]/i')));

MemoryWrapper::$files['mem://long.xml'] = '<r>' . str_repeat('<a/>', 9000) . '</r>';
$reader = XMLReader::open('mem://long.xml');
MemoryWrapper::$hook = fn () => $reader->close();
show('reader', function () use ($reader) { while ($reader->read()); });

$writer = XMLWriter::toUri('mem://out.xml');
MemoryWrapper::$hook = fn () => $writer->openMemory();
show('writer', fn () => [$writer->writeElement('a', str_repeat('x', 9000)), $writer->outputMemory()]);

$d = document('<r xml:id="one"/>');
$d->documentElement->attributes[0]->firstChild->data = 'two';
$d->documentElement->removeAttribute('xml:id');
show('stale id', fn () => [$d->getElementById('one'), new DOMXPath($d)->query('id("one")')->length]);
