<?php
var_dump(1_000, 0x1F, 0b11, 0o17, 017, 1e3, .5, 9223372036854775808, 0xFFFFFFFFFFFFFFFF);
var_dump('a\'b\\c\n', bin2hex("\x41\101\u{1F418}\e\q"), b"bytes");

$map = ["key" => "value", -1 => "minus", "01" => "padded"];
$object = (object) ["field" => "content"];
echo "$map[key] $map[-1] $map[01] $object->field {$map['key']}s \$map {\$no}\n";
echo <<<TEXT
      indented $object->field
    back {$map[<<<'KEY'
      key
      KEY]}

    TEXT;

// Source as editors save it.
eval("echo <<<A\r\n  one\r\n  two\r\n  A, __LINE__, \"\\n\";\r\n// old\recho __LINE__, \"\\n\";");
eval("?>\xEF\xBB\xBFtext\r\n<?= 1 ?>\r\n<?php echo \"\\n\";");
