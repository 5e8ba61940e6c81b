<?php
require __DIR__ . '/helpers.inc';

$writer = XMLWriter::toMemory();
$writer->setIndent(true);
$writer->startDocument('1.0', 'UTF-8');
$writer->writeDtd('r', null, null, '<!ENTITY e "v">');
$writer->startElementNs('p', 'r', 'urn:p');
$writer->writeAttribute('k', 'a"é<');
$writer->writeElement('empty');
$writer->writeElement('text', 'x & y');
xmlwriter_start_element($writer, 'mixed');
xmlwriter_write_cdata($writer, 'raw');
$writer->writeRaw('&e;');
$writer->fullEndElement();
$writer->writeComment('c');
$writer->writePi('pi', 'data');
$writer->endDocument();
echo $xml = $writer->outputMemory();
show('emptied', fn () => [$writer->flush(), $writer->endElement()]);
show('bad name', fn () => xmlwriter_start_element($writer, '1'));
show('not open', fn () => new XMLWriter()->text('t'));
$writer = XMLWriter::toUri('mem://w.xml');
$writer->writeElement('a', 'b');
show('flushed', fn () => $writer->flush());
$writer->writeElement('c');
unset($writer);
show('written when freed', fn () => MemoryWrapper::$files['mem://w.xml']);

$reader = XMLReader::fromString($xml);
while ($reader->read()) {
    if ($reader->nodeType === XMLReader::SIGNIFICANT_WHITESPACE) continue;
    show($reader->name, fn () => [$reader->nodeType, $reader->depth, $reader->value, $reader->namespaceURI, $reader->isEmptyElement]);
    while ($reader->moveToNextAttribute()) echo "  $reader->name=$reader->value\n";
}

MemoryWrapper::$files['mem://r.xml'] = '<r><i n="1"><b>x</b>y</i><skip/><i n="2"/></r>';
$reader = new XMLReader();
show('before opening', fn () => $reader->read());
show('opened on an instance', fn () => [$reader->open('mem://r.xml'), $reader->read(), $reader->read()]);
show('contents', fn () => [$reader->getAttribute('n'), $reader->getAttribute('z'), $reader->readInnerXml(), $reader->readOuterXml(), $reader->readString()]);
$document = new DOMDocument();
$document->appendChild($reader->expand($document));
show('next', fn () => [$reader->next('i'), $reader->getAttributeNo(0), $reader->close(), $document->saveXML($document->firstChild)]);
show('read-only', fn () => $reader->name = 'x');
show('missing', fn () => XMLReader::open('mem://missing.xml'));
show('static', fn () => XMLReader::XML('<a/>')::class);

$reader = XMLReader::fromStream(fopen('mem://r.xml', 'r'));
$reader->setRelaxNGSchemaSource('<element name="other" xmlns="http://relaxng.org/ns/structure/1.0"><empty/></element>');
while (@$reader->read());
show('validated', fn () => $reader->isValid());
