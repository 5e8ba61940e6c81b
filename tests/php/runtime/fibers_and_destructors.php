<?php
// A destructor that the collector runs inside a fiber may suspend, and the collection goes on.
class Cycle {
    public static ?Fiber $waiting = null;
    public $self;
    public function __construct() { $this->self = $this; }
    public function __destruct() {
        echo "start\n";
        if (!self::$waiting) {
            self::$waiting = Fiber::getCurrent();
            Fiber::suspend();
        }
        echo "end\n";
    }
}

(new Fiber(function () {
    new Cycle;
    new Cycle;
    gc_collect_cycles();
    echo "collected\n";
}))->start();
Cycle::$waiting->resume();
