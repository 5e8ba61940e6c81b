<?php
namespace App;

final class Main {
    public static function run(): string {
        return (new \Sample\Greeter\Greeter)->greet(\Old_Name::WHO) . \Sample\Marks\end_mark();
    }
}
