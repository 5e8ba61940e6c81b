#!/usr/bin/env python3
"""Values and texts that are nested very deeply, given to everything that walks them."""

import unittest

from limits import FULL, OUT_OF_STACK, Limits

LENGTH = 10_000_000 if FULL else 300_000
REFUSED = OUT_OF_STACK + "|Nesting level too deep|Maximum nesting depth"

# Each makes a link whose next is `$a`.
LINKS = {
    "objects": "new Node($a)",
    "dynamic properties": "(object) ['next' => $a]",
    "lists": "[$a]",
    "maps": "[$i => 1, 'next' => $a]",
    "references": "by_reference($a)",
    "closures": "fn() => $a",
    "exceptions": "new Exception('', 0, $a)",
    "generators": "holding($a)",
    "ArrayObject": "new ArrayObject([$a])",
    "SplFixedArray": "SplFixedArray::fromArray([$a])",
    "SplObjectStorage": "storing($a)",
    "WeakMap": "weakly($a)",
}
ARRAYS = ("lists", "maps", "references")
LARGE = ("closures", "exceptions", "generators", "ArrayObject", "SplFixedArray", "SplObjectStorage", "WeakMap")

PRELUDE = """
class Node { function __construct(public $next) {} }
class Cloning extends Node { function __clone() { if ($this->next) $this->next = clone $this->next; } }
class Dropping extends Node { function __destruct() { $this->next = null; } }
function by_reference($a) { return [&$a]; }
function holding($a) { yield $a; }
function delegating($a) { yield from $a ?? [1]; }
function storing($a) { $s = new SplObjectStorage; $s[new stdClass] = $a; return $s; }
function weakly($a) { $m = new WeakMap; $m[$GLOBALS['keys'][] = new stdClass] = $a; return $m; }
"""

ALWAYS_WORK = {
    "freed": "$a = chain(); $a = null;",
    "left to the end": "$GLOBALS['a'] = chain();",
    "collected": "$n = new Node(null); $n->next = [$n, chain()]; gc_collect_cycles(); $n = null; gc_collect_cycles();",
}
WALKS = {
    "==": "chain() == chain();",
    "serialize": "serialize(chain());",
    "var_dump": "var_dump(chain());",
    "print_r": "print_r(chain());",
    "var_export": "var_export(chain());",
    "debug_zval_dump": "debug_zval_dump(chain());",
    "json_encode": "json_encode(chain(), 0, 2147483647);",
    "http_build_query": "http_build_query([chain()]);",
}
ARRAY_WALKS = {
    "===": "chain() === chain();",
    "sort": "$a = [chain(), chain()]; sort($a);",
    "count": "count(chain(), COUNT_RECURSIVE);",
    "array_walk_recursive": "$a = chain(); array_walk_recursive($a, fn() => 1);",
    "array_merge_recursive": "array_merge_recursive(chain(), chain());",
    "array_replace_recursive": "array_replace_recursive(chain(), chain());",
    "define": "define('A', chain());",
    "compact": "@compact(chain());",
    "filter_var": "filter_var(chain(), FILTER_DEFAULT, FILTER_REQUIRE_ARRAY);",
    "mb_check_encoding": "mb_check_encoding(chain());",
    "mb_convert_encoding": "mb_convert_encoding(chain(), 'UTF-16');",
    "mb_convert_variables": "$a = chain(); mb_convert_variables('UTF-16', 'UTF-8,ASCII', $a);",
    "RecursiveIteratorIterator": "foreach (new RecursiveIteratorIterator(new RecursiveArrayIterator(chain())) as $v);",
}
OTHERS = {
    "clone": "for ($a = null, $i = 0; $i < N; $i++) $a = new Cloning($a); clone $a;",
    "an exception's text": "for ($a = null, $i = 0; $i < N / 10; $i++) $a = new Exception('', 0, $a); (string) $a;",
    "delegation": "for ($a = null, $i = 0; $i < N; $i++) $a = delegating($a); $a->current(); $a = null;",
    "finally": "function f($a) { try { yield; } finally { $a = null; } } for ($a = null, $i = 0; $i < N; $i++) ($a = f($a))->current(); $a = null;",
    "destructors": "for ($a = null, $i = 0; $i < N; $i++) $a = new Dropping($a); $a = null;",
    "iterators": "for ($a = new EmptyIterator, $i = 0; $i < N; $i++) $a = new IteratorIterator($a); foreach ($a as $v);",
    "wrapped ArrayObject": "for ($a = [], $i = 0; $i < 5000; $i++) $a = new ArrayObject($a); count($a); $a[0] = 1;",
    "closures of closures": "for ($a = 'time', $i = 0; $i < N; $i++) $a = Closure::fromCallable([Closure::fromCallable($a), '__invoke']); $a();",
    "unserialize": "unserialize(str_repeat('a:1:{i:0;', N) . 'N;' . str_repeat('}', N), ['max_depth' => 0]);",
    "unserialize objects": "unserialize(str_repeat('O:4:\"Node\":1:{s:4:\"next\";', N) . 'N;' . str_repeat('}', N), ['max_depth' => 0]);",
    "json_decode": "json_decode(str_repeat('[', N) . str_repeat(']', N), true, 2147483647);",
    "json_validate": "json_validate(str_repeat('{\"a\":', N), 2147483647);",
    "parse_str": "parse_str('a' . str_repeat('[]', N) . '=1', $a);",
    "parse_ini_string": "parse_ini_string('a=' . str_repeat('(~', N) . 1 . str_repeat(')', N));",
    "ini variables": "parse_ini_string('a=' . str_repeat('${a:-', N) . 1 . str_repeat('}', N));",
    "regular expression": "preg_match('/' . str_repeat('(', N) . str_repeat(')', N) . '/', '');",
    "recursive match": "preg_match('/^(a(?1)?b)$/', str_repeat('a', N) . str_repeat('b', N));",
    "token_get_all": "token_get_all('<?php ' . str_repeat('(', N), TOKEN_PARSE);",
    "fnmatch": "fnmatch(str_repeat('*a', N), str_repeat('a', N));",
    "similar_text": "similar_text(str_repeat('ab', 300), str_repeat('ac', 300));",
    "stream filters": "$f = fopen('php://memory', 'r+'); for ($i = 0; $i < N / 10; $i++) stream_filter_append($f, 'string.rot13'); fwrite($f, 'a');",
    "filter URLs": "fopen(str_repeat('php://filter/resource=', N) . 'php://memory', 'r');",
    "compression URLs": "fopen(str_repeat('compress.zlib://', N) . 'php://memory', 'r');",
    "output buffers": "for ($i = 0; $i < N; $i++) ob_start(null, 1); echo 'a';",
    "XML parser": "xml_parse_into_struct(xml_parser_create(), str_repeat('<a>', N), $values);",
}
XML_WALKS = {
    "freed": "$d = null;",
    "saved": "$d->saveXml();",
    "cloned": "clone $d;",
    "imported": "new DOMDocument()->importNode($d->documentElement, true);",
    "normalized": "$d->normalize();",
    "compared": "$d->isEqualNode($d);",
    "canonical": "$d->C14N();",
    "text": "$d->documentElement->textContent;",
    "searched": "$d->getElementsByTagName('b')->length; new DOMXPath($d)->query('//b');",
    "validated": "$d->schemaValidateSource('<schema xmlns=\"http://www.w3.org/2001/XMLSchema\"><element name=\"a\"/></schema>');",
    "validated by Relax NG": """$d->relaxNGValidateSource('<grammar xmlns="http://relaxng.org/ns/structure/1.0"><start><ref name="a"/></start>
        <define name="a"><element name="a"><optional><ref name="a"/></optional></element></define></grammar>');""",
    "validated by a DTD": "$d->insertBefore($d->implementation->createDocumentType('a'), $d->firstChild); $d->validate();",
    "included": "$d->xinclude();",
    "saved as HTML": "$d->saveHtml();",
    "moved": "$o = new DOMDocument; $o->appendChild($o->adoptNode($d->documentElement));",
    "cloned as SimpleXML": "clone simplexml_import_dom($d);",
    "expanded": "$r = XMLReader::fromString($d->saveXml(), null, LIBXML_PARSEHUGE); $r->read(); $r->expand();",
    "parsed": "$d->loadXml($d->saveXml(), LIBXML_PARSEHUGE);",
    "parsed as HTML": "$d->loadHtml(str_repeat('<b>', N), LIBXML_PARSEHUGE);",
    "deep XPath": "new DOMXPath($d)->query(str_repeat('(', N) . 'a' . str_repeat(')', N));",
    "as SimpleXML": "json_encode(simplexml_import_dom($d), 0, 2147483647);",
}


class Chains(Limits):
    def attempt(self, code, link="objects"):
        """A fiber has the smallest stack. What the code prints is buffered, since indentation is quadratic."""
        length = LENGTH // 5 if FULL and link in LARGE else LENGTH
        return self.run_code(f"""{PRELUDE} const N = {length};
            function chain() {{ for ($a = null, $i = 0; $i < N; $i++) $a = {LINKS[link]}; return $a; }}
            error_reporting(E_ALL & ~E_WARNING & ~E_DEPRECATED);
            ob_start(fn() => '');
            new Fiber(function () {{ {code} }})->start();
            while (ob_get_level()) ob_end_clean();
            echo 'done';""", "-ddisplay_errors=stderr")


class Freeing(Chains):
    def test_freeing(self):
        for link in LINKS:
            for name, code in ALWAYS_WORK.items():
                with self.subTest(name, link=link):
                    self.assert_prints(self.attempt(code, link), "done")


class Walking(Chains):
    def test_any_value(self):
        for link in LINKS if FULL else ("objects", "lists", "references", "ArrayObject"):
            for name, code in WALKS.items():
                with self.subTest(name, link=link):
                    self.assert_done_or_refused(self.attempt(code, link), REFUSED + "|Serialization of '\\w+' is not allowed")

    def test_arrays(self):
        for link in ARRAYS:
            for name, code in ARRAY_WALKS.items():
                with self.subTest(name, link=link):
                    self.assert_done_or_refused(self.attempt(code, link), REFUSED)


class Library(Chains):
    def test_others(self):
        for name, code in OTHERS.items():
            with self.subTest(name):
                self.assert_done_or_refused(self.attempt(code), REFUSED + "|URLs must not be nested")

    def test_xml(self):
        for depth in (9_999, min(LENGTH, 1_000_000)):
            document = f"""$d = new DOMDocument;
                for ($e = $d, $i = 0; $i < {depth}; $i++) $e = $e->appendChild($d->createElement('a'));
                $e = null;"""
            for name, code in XML_WALKS.items():
                with self.subTest(name, depth=depth):
                    self.assert_done_or_refused(self.attempt(document + code), REFUSED)

    def test_html(self):
        for piece in ("<div>", "<b>", "<template>", "<table><td>", "<svg>"):
            with self.subTest(piece):
                code = f"Dom\\HTMLDocument::createFromString(str_repeat('{piece}', 100000), LIBXML_NOERROR)->saveHtml();"
                self.assert_prints(self.run_code(code + "echo 'done';"), "done")

    def test_html_that_reopens_ever_more(self):
        code = """for ($html = '', $i = 0; $i < 10000; $i++) $html .= "<p><b id=$i></p>";
            Dom\\HTMLDocument::createFromString($html, LIBXML_NOERROR);"""
        self.assert_refused(self.run_code(code), "too many misnested or unclosed elements")


if __name__ == "__main__":
    unittest.main()
