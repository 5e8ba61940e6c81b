<?php
namespace App;

function caller($list) { return later($list[0], $list); }
function later($value, &$target) {}

class Base {
    function run($a) {
        $this->hidden($a->item);
        // A subclass passes the first as declared here, but may add a second of its own.
        $this->open($a, $a);
    }
    private function hidden($value) {}
    function open($value) {}
}
