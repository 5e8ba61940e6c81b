<?php
namespace Sample\Greeter;

class Greeter {
    public function greet(string $name): string {
        return \Sample\Words\Word::Hello->value . ", $name";
    }
}
