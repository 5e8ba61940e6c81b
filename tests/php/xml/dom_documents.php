<?php
require __DIR__ . '/helpers.inc';

echo "-- Saving\n";
$d = new DOMDocument('1.0', 'ISO-8859-1');
$d->appendChild($d->createElement('r'))->append($d->createElement('a', 'é€'), $d->createElement('b'));
$d->documentElement->setAttribute('k', 'é');
show('encoded', fn () => urlencode($d->saveXML()));
$d->formatOutput = true;
echo $d->saveXML($d->documentElement, LIBXML_NOEMPTYTAG), "\n";
$d->encoding = 'UTF-8';
echo $d->saveXML(null, LIBXML_NOXMLDECL);
show('unknown encoding', fn () => $d->encoding = 'nonsense');
show('to a stream', fn () => [$d->save('mem://out.xml'), MemoryWrapper::$files['mem://out.xml']]);

echo "-- Loading\n";
$d = new DOMDocument();
$d->preserveWhiteSpace = false;
show('from a stream', fn () => [$d->load('mem://out.xml'), $d->documentURI, $d->documentElement->childNodes->length, $d->encoding]);
show('UTF-16', fn () => document("\xFF\xFE" . mb_convert_encoding("<a>é\r\n</a>", 'UTF-16LE', 'UTF-8'))->textContent);
show('empty', fn () => $d->loadXML(''));
show('missing', fn () => @$d->load('mem://missing.xml'));
show('malformed', fn () => $d->loadXML('<a k="1" k="2"/>'));
libxml_use_internal_errors(true);
$d->loadXML("<a>\n<b></c></a>");
show('internal', fn () => array_map(fn (LibXMLError $e) => [$e->level, $e->code, $e->line, $e->message], libxml_get_errors()));
show('recovered', fn () => document('<a><b>', LIBXML_RECOVER)->documentElement->firstChild->nodeName);
libxml_clear_errors();
show('cleared', fn () => [libxml_get_errors(), libxml_get_last_error(), libxml_use_internal_errors(false)]);
MemoryWrapper::$hook = fn () => throw new RuntimeException('from the wrapper');
show('throwing wrapper', fn () => $d->load('mem://out.xml'));
MemoryWrapper::$hook = null;

echo "-- External entities\n";
MemoryWrapper::$files['mem://secret'] = 'secret';
$xml = '<!DOCTYPE a [<!ENTITY x SYSTEM "mem://secret">]><a>&x;</a>';
show('by default', fn () => [document($xml)->documentElement->textContent, (string) simplexml_load_string($xml)]);
show('on request', fn () => document($xml, LIBXML_NOENT)->documentElement->textContent);
show('refused', fn () => document($xml, LIBXML_NOENT | LIBXML_NO_XXE)->documentElement->textContent);
libxml_set_external_entity_loader(function (?string $public, string $system, array $context) {
    echo "asked for $system\n";
    return fopen('data:,supplied', 'r');
});
show('through the loader', fn () => document($xml, LIBXML_NOENT)->documentElement->textContent);
libxml_set_external_entity_loader(null);
$laughs = '<!ENTITY e0 "ha">';
for ($i = 1; $i < 12; $i++) $laughs .= "<!ENTITY e$i \"" . str_repeat('&e' . $i - 1 . ';', 10) . '">';
show('expansion is bounded', fn () => @$d->loadXML("<!DOCTYPE a [$laughs]><a>&e11;</a>", LIBXML_NOENT));
MemoryWrapper::$files['mem://part.xml'] = '<part/>';
$d = document('<r xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="mem://part.xml"/></r>');
show('XInclude', fn () => [$d->xinclude(), names($d->documentElement->childNodes)]);

echo "-- Validation\n";
$schema = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="n"><complexType><simpleContent><extension base="int"><attribute name="unit" default="m"/></extension></simpleContent></complexType></element></schema>';
$grammar = '<element name="n" xmlns="http://relaxng.org/ns/structure/1.0"><text/></element>';
$d = document('<n>1</n>');
show('valid', fn () => [$d->relaxNGValidateSource($grammar), $d->schemaValidateSource($schema, LIBXML_SCHEMA_CREATE), $d->saveXML($d->documentElement)]);
show('invalid', fn () => [document('<n>x</n>')->schemaValidateSource($schema), document('<m/>')->relaxNGValidateSource($grammar)]);
show('DTD', fn () => [document('<!DOCTYPE a [<!ELEMENT a EMPTY>]><a/>')->validate(), document('<!DOCTYPE a [<!ELEMENT a EMPTY>]><a>t</a>')->validate()]);

echo "-- HTML\n";
$d = new DOMDocument();
$d->loadHTML('<meta http-equiv="Content-Type" content="text/html; charset=utf-8"><p id=one class=a>caf&eacute; <br><input disabled><p>two');
echo $d->saveHTML();
show('node', fn () => [$d->saveHTML($d->getElementById('one')), $d->nodeType, $d->doctype->name]);
$d->loadHTML('<div><b>x</b></div>', LIBXML_HTML_NOIMPLIED | LIBXML_HTML_NODEFDTD);
show('bare', fn () => [$d->saveHTMLFile('mem://out.html'), MemoryWrapper::$files['mem://out.html']]);

echo "-- XPath\n";
$d = document('<r xmlns:p="urn:p"><a n="1">x</a><a n="2">y</a><p:b/></r>');
$path = new DOMXPath($d);
show('nodes', fn () => [names($path->query('//a | //@n')), names($path->query('p:b')), names($path->query('namespace::*')), $path->query('1')->length]);
show('values', fn () => [$path->evaluate('sum(//@n)'), $path->evaluate('string(.)', $d->documentElement->firstChild), $path->evaluate('1 = 1')]);
show('invalid', fn () => $path->query('//['));
show('quote', fn () => array_map(DOMXPath::quote(...), ['', 'a', "a'b", "a'b\"c'"]));
$path->registerNamespace('php', 'http://php.net/xpath');
show('not registered', fn () => $path->evaluate('php:functionString("strtoupper", a)'));
$path->registerPhpFunctions(['strtoupper', 'last' => fn (array $nodes) => end($nodes), 'fail' => fn () => throw new LogicException('inside')]);
show('functions', fn () => [$path->evaluate('php:functionString("strtoupper", a)'), $path->evaluate('string(php:function("last", a)/@n)')]);
show('not allowed', fn () => $path->evaluate('php:function("strlen", "")'));
show('throwing', fn () => $path->query('//a[php:function("fail")]'));
$path->registerNamespace('my', 'urn:my');
$path->registerPhpFunctionNS('urn:my', 'odd', fn (float $n) => $n % 2 === 1);
show('own namespace', fn () => $path->query('//a[my:odd(number(@n))]')[0]->textContent);
