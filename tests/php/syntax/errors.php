<?php
// Each mistake gets PHP's message and line.
$sources = [
    'echo 1 2;', 'f(1, 2', "if (1) {\n  f(];\n}", '$a = "text $b[ ]";', 'class A { public public $a; }',
    "echo <<<END\n  a\n b\n  END;", 'echo "\u{110000}";', 'echo 089;', '/* open', 'else', '1 < 2 < 3;',
    'new class { final abstract function f(); };', 'function f(): {}', "echo 'a very long string that goes on and on' 'b';",
    'foreach ($a as 1) {}', "\x01", '(real) 1;', 'use A\{B, \C};', 'fn() { };',
];
foreach ($sources as $source) {
    try {
        eval($source);
    } catch (CompileError $e) {
        echo $e::class, " on line {$e->getLine()}: {$e->getMessage()}\n";
    }
}
