<?php
$source = <<<'PHP'
<b><?php /** doc */ enum A { case list; } // note ?>
<?= "a $b[0] {$c->d} ${e}", $f?->class, (int) \G\H::class, yield  from &$i, <<<X
  j $k
  X; __halt_compiler(); rest
PHP;
foreach (token_get_all($source) as $token) {
    echo is_array($token) ? token_name($token[0]) . "@$token[2] " . json_encode($token[1]) : $token, "\n";
}
foreach (PhpToken::tokenize('<?php A::list;', TOKEN_PARSE) as $token) {
    echo $token->getTokenName(), " at $token->pos", $token->is([T_STRING, ";"]) ? " *\n" : "\n";
}
highlight_string('<p><?php echo "a<b", $c; // d');
