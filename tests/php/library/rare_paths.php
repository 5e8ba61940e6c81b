<?php
require __DIR__ . '/check.inc';
date_default_timezone_set('UTC');

function lines(int $flags): array
{
    $file = new SplTempFileObject;
    $file->fwrite("\na\n\n\nb\n");
    $file->setFlags($flags);
    return iterator_to_array($file);
}

function output_of(string $code, array $options, array $environment = []): string
{
    $child = proc_open([PHP_BINARY, ...$options, '-r', $code], [1 => ['pipe', 'w']], $pipes, env_vars: $environment + getenv());
    return stream_get_contents($pipes[1]);
}

function with_ini_folder(string $code): string
{
    mkdir($folder = sys_get_temp_dir() . '/rare_paths_' . getmypid());
    foreach (['b.ini' => 5, 'a.ini' => 7, 'c.txt' => 3] as $name => $precision) {
        file_put_contents("$folder/$name", "precision=$precision");
    }
    $output = output_of($code, [], ['PHP_INI_SCAN_DIR' => $folder]);
    array_map(unlink(...), glob("$folder/*"));
    rmdir($folder);
    return str_replace($folder, '', $output);
}

check(<<<'END'
[min(1, 1.0), max(1, 1.0), min(1, 1.0, 2), min([1, 1.0]), min(NAN, 1), max(NAN, 1), max(1, 2, NAN), max([NAN, 1]), min([NAN, 1.0])]
[min(['a' => 1], ['b' => 1]), max(['a' => 1], ['b' => 1]), max(['a' => 1], ['b' => 1], ['c' => 1]), min([['a' => 1], ['b' => 1]])]
$o->a = 1; $o->b = 2; $p = clone $o; @end($o); return [@key($o), @key($p), @key((object) ['c' => 3])]
[unserialize(''), array_filter([1, 'a'], 'is_int', 8), password_needs_rehash('x', 'unknown'), filter_id('bool')]
$f = 'array_key_exists'; return $f([], [])
array_diff([[1]], [1], [2])
[strtr('a', 'a', null), strtr('a', ['a' => 'b'], null)]
[preg_match_all('/a/', 'a', $m, 0, 5), $m]
$t = array_combine(range('a', 'z'), range('A', 'Z')) + ['ab' => '-', 7 => 0]; return [strtr('cab7', $t), strtr('ab', $t), strtr('zab', $t), $t['ab'] = '+', strtr('zab', $t)]
[strlen(str_replace('ab', 'xyz', str_repeat('ab-', 40), $n)), $n, str_replace('ab', '', str_repeat('ab-', 33))]
array_map(fn($t) => date('c', strtotime($t, 1600000000)), ['second tuesday of next year', 'next friday last day of next month', '0000-00-00', '2021-03-04T10:30:15+0530', '2021-03-04 10:30:15 pm', '2021-03-04 +1:30'])
[date_parse(' 2020-02-31 ')['warnings'], date_parse_from_format('y z', '4 5')['year'], date_parse_from_format('U', 'x')['errors']]
date_diff(date_create('2021-10-30 00:30 Europe/London'), date_create('@1635640200')->setTimezone(new DateTimeZone('Europe/London')))->format('%d %h')
lines(SplFileObject::SKIP_EMPTY | SplFileObject::READ_AHEAD | SplFileObject::DROP_NEW_LINE)
$i = new ArrayIterator([3, 1, 2]); $i->next(); $i->asort(); return $i->current()
[method_exists(new IteratorIterator(new ArrayIterator), 'count'), method_exists(new IteratorIterator(new ArrayIterator), 'other')]
$h = fopen('php://memory', 'w+'); fwrite($h, 'abcdef'); rewind($h); fread($h, 2); ftruncate($h, 3); return fread($h, 9)
getimagesizefromstring('<?xml version="1.0"?><!-- > --><svg xmlns="http://www.w3.org/2000/svg" stroke-width="1" width="4cm" height="80px"></svg>')
[getimagesizefromstring('<svg width="4" height=\'8\'/>'), getimagesizefromstring('<svg width="4.5" height="8"/>'), getimagesizefromstring('<a width="4" height="8"/>')]
with_ini_folder('echo php_ini_scanned_files(), ini_get("precision");')
output_of('array_flip([1.5]); fopen("<a>", "r");', ['-n', '-dhtml_errors=1', '-ddocref_root=/manual/', '-ddocref_ext=.html'])
output_of('ob_start("ob_iconv_handler"); echo "é", ob_list_handlers()[0];', ['-n', '-doutput_encoding=ISO-8859-1'])
output_of('header("Content-Type: image/png"); header("Content-Type: text/html"); mb_http_output("ISO-8859-1"); ob_start("mb_output_handler"); echo "é";', ['-n'])
gzdecode(output_of('echo implode(",", ob_list_handlers());', ['-n', '-dzlib.output_compression=1', '-dzlib.output_handler=mb_output_handler'], ['HTTP_ACCEPT_ENCODING' => 'gzip']))
END);
