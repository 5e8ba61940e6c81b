<?php
// Dom\HTMLDocument: its options, encodings and files, and how the other classes behave in it.
require __DIR__ . '/helpers.inc';

use Dom\AdjacentPosition;
use Dom\HTMLDocument;

function html(string $source, int $options = 0, ?string $encoding = null): HTMLDocument
{
    return HTMLDocument::createFromString($source, $options | LIBXML_NOERROR, $encoding);
}

echo "Making\n";
show('empty', fn () => [HTMLDocument::createEmpty()->saveHtml(), HTMLDocument::createEmpty('latin1')->charset]);
show('implementation', fn () => new Dom\Implementation()->createHTMLDocument('a<')->saveXml());
show('no title', fn () => new Dom\Implementation()->createHTMLDocument()->saveHtml());
foreach (['<title>a</title><p>b', '<html a=b><p>', '<body>a'] as $source) {
    show('not implied', fn () => html($source, LIBXML_HTML_NOIMPLIED)->saveHtml());
}
show('no namespace', fn () => html('<p>a<br><svg>', Dom\HTML_NO_DEFAULT_NS)->saveXml());
show('flags', fn () => html('', LIBXML_NOENT));
show('override', fn () => html('', 0, 'none'));
show('encoding', fn () => HTMLDocument::createEmpty('none'));

echo "Encodings\n";
foreach ([
    "\xef\xbb\xbf<p>\xc3\xa9", "\xff\xfe<\0p\0>\0\xe9\0", "<meta charset=latin1><p>\x80\x81&#x4e00;", "<p>\xe2\x82",
    "<meta http-equiv=Content-Type content='text/html; charset=sjis'><p>\x82\xa0", "<meta charset=' KOI8-R'><p>\xc1",
    '<!--<meta charset=gbk>--><p>', '<meta content="charset=gbk"><p>', str_repeat(' ', 1020) . '<meta charset=gbk><p>',
] as $source) {
    $document = html($source);
    $paragraph = $document->querySelector('p');
    show($document->charset, fn () => [$paragraph->textContent, bin2hex($document->saveHtml($paragraph))]);
}
show('overridden', fn () => html("<meta charset=utf-8>\xe9", 0, 'l1')->body->innerHTML);
$document = html('é一');
$document->charset = 'sjis';
show($document->charset, fn () => bin2hex($document->saveHtml($document->body->firstChild)));
show('unknown', fn () => $document->charset = 'none');

echo "Files\n";
MemoryWrapper::$files['mem://in'] = '<!DOCTYPE html><title> a  b </title></x><p>';
$document = HTMLDocument::createFromFile('mem://in');
show('read', fn () => [$document->URL, $document->title, $document->head->nodeName, $document->body->nodeName]);
show('written', fn () => [$document->saveHtmlFile('mem://html'), MemoryWrapper::$files['mem://html']]);
show('as XML', fn () => [$document->saveXmlFile('mem://xml'), MemoryWrapper::$files['mem://xml']]);
show('missing', fn () => @HTMLDocument::createFromFile('mem://none'));

echo "Case\n";
$document = html('<p CLASS=Foo id=Bar type=TeXt><svg viewBox=1><foreignObject/></svg><input><textarea readonly>');
$paragraph = $document->getElementById('Bar');
foreach (['P', '.foo', '#bar', '[TYPE=text]', '[class=foo]', '[viewBox]', '[viewbox]', 'foreignObject', 'SVG', ':read-write'] as $selector) {
    show($selector, fn () => names($document->querySelectorAll($selector)));
}
show('no quirks', fn () => html('<!DOCTYPE html><p class=Foo>')->querySelector('.foo'));
show('lists', fn () => [names($document->getElementsByTagName('P')), names($document->getElementsByClassName('FOO'))]);
show('attributes', fn () => [$paragraph->getAttribute('ID'), $paragraph->attributes['CLASS']->name, $document->createAttribute('AB')->name]);
$element = $document->body->appendChild($document->createElement('X-Y'));
$element->setAttribute('ID', 'new');
show('made', fn () => [$element::class, $element->tagName, $element->outerHTML, $document->getElementById('new') === $element]);
$id = $document->createAttribute('id');
$id->value = 'other';
$element->setAttributeNode($id);
show('id', fn () => [$document->getElementById('new'), $document->getElementById('other')?->tagName]);
show('canonical', fn () => html('<svg><a xlink:href=b>')->C14N());
show('SimpleXML', fn () => simplexml_import_dom(html('<p>a')->body)->asXML());
show('CDATA', fn () => $document->createCDATASection('a'));

echo "Fragments\n";
foreach (['div', 'table', 'tr', 'select', 'title', 'script', 'html', 'template'] as $name) {
    $element = $document->createElement($name);
    $element->innerHTML = '<td>a&amp;<option>b';
    show($name, fn () => [$element->outerHTML, names($element->childNodes)]);
}
$paragraph->insertAdjacentHTML(AdjacentPosition::BeforeBegin, '<i id=first>a');
$document->documentElement->insertAdjacentHTML(AdjacentPosition::BeforeEnd, '<hr>');
$paragraph->outerHTML = '<b>c</b>d';
show('edited', fn () => [$document->saveHtml(), $document->getElementById('first')->nodeName]);

echo "Templates\n";
$document = html('<template><p>a<template>b</template></template>');
$template = $document->querySelector('template');
show('content', fn () => [$template->innerHTML, $template->firstChild, $document->querySelector('p'), $document->saveXml($template)]);
show('rename', fn () => $template->rename($template->namespaceURI, 'div'));
show('adopted', fn () => HTMLDocument::createEmpty()->adoptNode($template)->outerHTML);
