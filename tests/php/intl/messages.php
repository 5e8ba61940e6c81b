<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[$f = new MessageFormatter('en_US', '{0} has {1,number,integer} at {2,number,percent}, {3}'), $f->format(['Zoë', 1234.9, 0.5, 1234.5]), $f->format(['a']), $f->getLocale(), $f->getPattern()]
MessageFormatter::formatMessage('en', "{who} can''t '{'x'}' {n, plural, offset:1 =0 {none} one {# {who}} other {# more}} {g, select, f {she} other {they}} {r, selectordinal, one {#st} other {#th}}", ['who' => 'A', 'n' => '1002', 'g' => 'f', 'r' => 21])
msgfmt_format_message('de', '{a,spellout} {b,choice,0#x|1<y} {c,number,::currency/EUR} {d,number,#.00} {e,ordinal} {f,duration} {g,number,currency}', ['a' => 21, 'b' => 2, 'c' => 3, 'd' => '4.5', 'e' => true, 'f' => 61, 'g' => null])
[date_default_timezone_set('Asia/Tokyo'), msgfmt_format_message('en', '{0,date,yyyy-MM-dd HH:mm} {1,time,HH:mm} {2,date,medium} {3,date,HH:mm}', [0, new DateTime('2020-01-02 03:04 UTC'), '86400', IntlCalendar::fromDateTime('2020-01-02 03:04 UTC')])]
msgfmt_format_message('en', '{0} {1} {2} {3} {4}', [true, null, 1.0, PHP_INT_MAX, new SplFileInfo('path')])
msgfmt_format_message('en', '{0}', [[1]])
msgfmt_format_message('en', '{a}', ['a' => 1, 'b' => [1]])
msgfmt_format_message('en', '{a}', ['a' => 1, 'b' => new stdClass])
msgfmt_format_message('en', '{a}', ['a' => 1, 'b' => null, 'c' => false, 'd' => 1.5, 7 => 'x'])
msgfmt_format_message('en', '{a} {a,number}', ['a' => 1])
msgfmt_format_message('en', '{a,number} {a} {a,plural,other{#}}', ['a' => 1000])
msgfmt_format_message('en', '{n,plural,other{{n} x}}', ['n' => 1000])
msgfmt_format_message('en', '{0,plural,other{{0} x}}', [1000])
msgfmt_format_message('en', '{0} {0,number}', [1000])
msgfmt_format_message('en', '{a,number} {a,date}', ['a' => 1])
msgfmt_format_message('en', '{a,number,integer} {b,number, integer} {0,number,integer}', ['a' => 1.9, 'b' => 2.9, 0 => 1e10])
msgfmt_format_message('en', '{a,number,integer}', ['a' => 1e30])
msgfmt_format_message('en', '{0,number,integer}', [1e30])
msgfmt_format_message('en', '{0,date}', ['x'])
msgfmt_format_message('en', '{0,date}', [new stdClass])
msgfmt_format_message('en', '{0}', [-1 => 1])
msgfmt_format_message('en', '{0}', ["\xff"])
msgfmt_format_message('en', '{0}', ["\xff" => 1])
msgfmt_format_message('en', '{0', [])
msgfmt_format_message('en', '{0,nothing}', [])
msgfmt_format_message('en', '', [])
msgfmt_format_message('en', "\xff", [])
new MessageFormatter('en', 'some text {0, plural, one {x}} and more')
msgfmt_create('en', '{')
msgfmt_create('en', '{0,nothing}')
msgfmt_create('en', '')
msgfmt_create('en', "\xff")
[$f->setPattern('{0,number} and {1}.'), $f->parse('1,200.5 and é.'), msgfmt_parse($f, '3 and 4.'), (clone $f)->format([1, 2]), msgfmt_parse_message('de', '{0,number,integer} {1,date,yyyy}', '5.000.000.000 1970')]
[$f->parse('x'), $f->getErrorCode(), $f->getErrorMessage()]
$f->parse("\xff")
msgfmt_parse_message('en', '{a}', 'x')
msgfmt_parse_message('en', '{', 'x')
[$f->setPattern('a {'), $f->getErrorMessage(), $f->getPattern()]
$f->setPattern("\xff")
[$f->setPattern(''), $f->format([])]
[new MessageFormatter('en-gb', 'a')->getLocale()]
unconstructed('MessageFormatter')->format([])
clone unconstructed('MessageFormatter')
PHP);
