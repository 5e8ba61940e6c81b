#!/usr/bin/env python3
"""Programs that recurse without end, or very deeply."""

import unittest

from limits import FULL, OUT_OF_STACK, Limits

MODES = (["-dzou.jit=off"], [])

ENDLESS = {
    "function": "function f($n) { return f($n + 1) + 1; } f(0);",
    "two functions": "function f() { g(); } function g() { f(); } f();",
    "closure": "$f = function () use (&$f) { $f(); }; $f();",
    "unpacked arguments": "function f(...$a) { f(...$a); } f(1, 2);",
    "constructor": "class A { function __construct() { new A; } } new A;",
    "default value": "class A { function __construct($a = new A) {} } new A;",
    "finally": "function f() { try { f(); } finally { $a = 1; } } f();",
    "array_map": "function f() { array_map('f', [1]); } f();",
    "usort": "function f() { $a = [1, 2]; usort($a, 'f'); } f();",
    "array_walk": "function f() { $a = [1]; array_walk($a, 'f'); } f();",
    "call_user_func": "function f() { $c = 'call_user_func'; $c('f'); } f();",
    "only built-ins": "$a = ['call_user_func_array']; $a[] = &$a; call_user_func_array(...$a);",
    "preg_replace_callback": "function f() { preg_replace_callback('/a/', 'f', 'a'); } f();",
    "reflection": "function f() { new ReflectionFunction('f')->invoke(); } f();",
    "__get": "class A { function __get($n) { return (new A)->$n; } } (new A)->a;",
    "__set": "class A { function __set($n, $v) { $a = new A; $a->$n = $v; } } $a = new A; $a->a = 1;",
    "__isset": "class A { function __isset($n) { return isset((new A)->$n); } } isset((new A)->a);",
    "__call": "class A { function __call($n, $a) { $this->f(); } } (new A)->f();",
    "__callStatic": "class A { static function __callStatic($n, $a) { A::f(); } } A::f();",
    "__invoke": "class A { function __invoke() { $this(); } } (new A)();",
    "__toString": 'class A { function __toString() { return "$this"; } } echo new A;',
    "__clone": "class A { function __clone() { clone $this; } } clone new A;",
    "__destruct": "class A { function __destruct() { new A; } } new A;",
    "__serialize": "class A { function __serialize() { return [new A]; } } serialize(new A);",
    "__wakeup": "class A { function __wakeup() { unserialize('O:1:\"A\":0:{}'); } } (new A)->__wakeup();",
    "hook": "class A { public $p { get => (new A)->p; } } (new A)->p;",
    "offsetGet": "class A extends ArrayObject { function offsetGet($k): mixed { return $this[$k]; } } (new A)[0];",
    "count": "class A implements Countable { function count(): int { return count($this); } } count(new A);",
    "getIterator": "class A implements IteratorAggregate { function getIterator(): Traversable { return new A; } } foreach (new A as $v);",
    "jsonSerialize": "class A implements JsonSerializable { function jsonSerialize(): mixed { return new A; } } json_encode(new A);",
    "lazy object": "class A { public $p; } function f() { new ReflectionClass('A')->newLazyGhost(fn() => f())->p; } f();",
    "generator": "function g() { foreach (g() as $v) yield $v; } foreach (g() as $v);",
    "generator's methods": "function g() { yield g()->current(); } g()->current();",
    "yield from": "function g() { yield from g(); } foreach (g() as $v);",
    "in a fiber": "function f() { f(); } new Fiber('f')->start();",
    "include": "include __FILE__;",
    "eval": "function f() { eval('f();'); } f();",
    "autoloader": "spl_autoload_register(fn($name) => class_exists('A' . ++$GLOBALS['n'])); $n = 0; new A;",
    "error handler": "function f() { set_error_handler('f'); echo $undefined; } f();",
    "shutdown function": "function f() { f(); } register_shutdown_function('f');",
    "output handler": "function f() { f(); } ob_start('f'); f();",
    "header callback": "function f() { f(); } header_register_callback('f'); f();",
    "exception handler": "function f() { f(); } set_exception_handler('f'); throw new Exception;",
    "stream wrapper": "class W { public $context; function url_stat() { return stat('ww://' . ++$GLOBALS['n']); } } stream_wrapper_register('ww', 'W'); $n = 0; stat('ww://');",
    "SQLite function": "function f() { static $d = new SQLite3(':memory:'), $r = $d->createFunction('f', 'f'); $d->querySingle('select f()'); } f();",
    "XML handler": "function f() { $p = xml_parser_create(); xml_set_element_handler($p, 'f', null); xml_parse($p, '<a/>', true); } f();",
}

DEEP = {
    "function": "function f($n) { return $n ? f($n - 1) + 1 : 0; } echo f(%);",
    "callback": "function f($n) { return $n ? array_map('f', [$n - 1])[0] + 1 : 0; } echo f(%);",
    "yield from": "function g($n) { $n ? yield from g($n - 1) : yield %; } foreach (g(%) as $v) echo $v;",
    "exception": "function f($n) { $n ? f($n - 1) : throw new Exception; } try { f(% - 1); } catch (Exception $e) { echo count($e->getTrace()); }",
    "destructors": """class A { static $n = 0; function __construct(public $next) {} function __destruct() { $this->next = null; A::$n++; } }
                      for ($a = null, $i = 0; $i < %; $i++) $a = new A($a); $a = null; echo A::$n;""",
}


class Recursion(Limits):
    def test_endless(self):
        for name, code in ENDLESS.items():
            for options in MODES:
                with self.subTest(name, options=options):
                    limit = f"-dmemory_limit={'128M' if FULL else '16M'}"
                    self.assert_refused(self.run_code(code, limit, "-dlog_errors=1", *options), OUT_OF_STACK)

    def test_endless_with_no_memory_limit(self):
        for name in ("function", "array_map", "__get", "__destruct", "generator", "in a fiber"):
            with self.subTest(name):
                self.assert_refused(self.run_code(ENDLESS[name], "-dmemory_limit=-1"), OUT_OF_STACK)

    def test_endless_fibers(self):
        ending = self.run_code("function f() { new Fiber('f')->start(); } f();", "-dmemory_limit=128M")
        self.assert_refused(ending, OUT_OF_STACK + "|Fiber stack allocate failed")

    def test_many_arguments(self):
        for call in ("max(...$a)", "(fn() => 1)(...$a)", "call_user_func_array('max', $a)"):
            with self.subTest(call):
                ending = self.run_code(f"""function f($a) {{ {call}; }} for ($i = 0; $i < 5000; $i++) f([1, 2]);
                                           new Fiber('f')->start(range(1, 8_000_000)); echo 'done';""")
                self.assert_done_or_refused(ending, OUT_OF_STACK)

    def test_deep(self):
        depth = "500000" if FULL else "50000"
        for name, code in DEEP.items():
            for options in MODES:
                with self.subTest(name, options=options):
                    self.assert_prints(self.run_code(code.replace("%", depth), *options), depth)


if __name__ == "__main__":
    unittest.main()
