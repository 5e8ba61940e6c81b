<?php
require __DIR__ . '/helpers.inc';

$xml = '<!DOCTYPE a [<!ENTITY e "v"><!ENTITY x SYSTEM "x.xml"><!NOTATION n SYSTEM "s"><!ENTITY u SYSTEM "u.gif" NDATA n>]>'
    . '<a xmlns="urn:d" xmlns:p="urn:p" p:b="1&amp;&e;">t&lt;&e;&x;<?p d?><!--c--><![CDATA[x]]><p:é/></a>';
$kinds = ['character_data', 'processing_instruction', 'unparsed_entity_decl', 'notation_decl', 'external_entity_ref', 'start_namespace_decl'];
foreach ([xml_parser_create(...), xml_parser_create_ns(...)] as $create) {
    foreach ([$kinds, ['default']] as $wanted) {
        $parser = $create();
        $log = fn (string $kind) => function (XMLParser $parser, ...$details) use ($kind) {
            echo $kind, json_encode($details, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES), "\n";
            return 1;
        };
        if ($wanted === $kinds) xml_set_element_handler($parser, $log('start'), $log('end'));
        foreach ($wanted as $kind) "xml_set_{$kind}_handler"($parser, $log($kind));
        show('parsed', fn () => [xml_parse($parser, substr($xml, 0, 130)), xml_parse($parser, substr($xml, 130), true)]);
    }
}

$parser = xml_parser_create('ISO-8859-1');
xml_parser_set_option($parser, XML_OPTION_CASE_FOLDING, false);
xml_parser_set_option($parser, XML_OPTION_SKIP_WHITE, true);
xml_parse_into_struct($parser, "<a k='1'>x&amp;y<b/> <c>é€</c>z&lt;</a>", $values, $index);
show('struct', fn () => [bin2hex($values[2]['value']), $values, $index]);

$parser = xml_parser_create();
show('error', fn () => [xml_parse($parser, "<a>\n<b></a>", true), xml_error_string(xml_get_error_code($parser)), xml_get_current_line_number($parser)]);
$parser = xml_parser_create();
xml_set_element_handler($parser, fn (XMLParser $parser) => xml_parse($parser, ''), null);
show('recursion', fn () => xml_parse($parser, '<a><b/></a>'));
show('option', fn () => xml_parser_set_option($parser, XML_OPTION_TARGET_ENCODING, 'KOI8-R'));
show('new', fn () => new XMLParser());

$parser = xml_parser_create();
xml_set_object($parser, new class { public function text(XMLParser $parser, string $text): void { echo "method got $text\n"; } });
xml_set_character_data_handler($parser, 'text');
xml_parse($parser, '<a>it</a>', true);
