<?php
// What only the configuration can turn on: scripts in other encodings, output handlers, and the mail program.
require __DIR__ . '/check.inc';

function run(string $source, string ...$settings): string
{
    file_put_contents($path = tempnam(sys_get_temp_dir(), "script"), $source);
    $options = implode(array_map(fn($setting) => " -d " . escapeshellarg($setting), $settings));
    $output = shell_exec(escapeshellarg(PHP_BINARY) . " -n$options " . escapeshellarg($path));
    unlink($path);
    return $output;
}

check(<<<'CODE'
run("<?php declare(encoding='latin1'); echo '\xe9';", 'zend.multibyte=1')
run("<?php function \x97\\() { return '\x83\\'; } echo \x97\\();", 'zend.multibyte=1', 'zend.script_encoding=SJIS', 'internal_encoding=SJIS')
run(mb_convert_encoding("\u{feff}<?php echo 'é';", 'UTF-16LE'), 'zend.multibyte=1')
run("<?php echo '\xe9', substr(file_get_contents(__FILE__), __COMPILER_HALT_OFFSET__); __halt_compiler();\xe9", 'zend.multibyte=1', 'zend.script_encoding=latin1')
run("<?php echo 'é';", 'output_handler=mb_output_handler', 'output_encoding=latin1')
run('<?php mail("a", "s\nBcc: b", "m", ["A" => ["1", "2"]]); mb_send_mail("a", "é", "é");', 'sendmail_path=cat')
mail('a', 's', 'm', ['A' => "1\r\nB: 2"])
mail('a', 's', 'm', "A: 1\r\n\r\nB")
CODE);
