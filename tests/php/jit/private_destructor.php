<?php
// Whether a private destructor may run depends on the scope that drops the object, also when that code is inlined.
class Token {
    static int $destroyed = 0;
    private function __destruct() { self::$destroyed++; }
    static function drop(Holder $holder): void { $holder->token = null; }
}
class Holder { public $token; }

$holder = new Holder;
for ($i = 0; $i < 20000; $i++) {
    $holder->token = new Token;
    Token::drop($holder);
}
echo Token::$destroyed, "\n";
