<?php
// A new exception's trace is compact and holds addresses. Every way to its slot must expand it first.
function make() { return new Exception('m'); }
$key = "\0Exception\0trace";
$forged = [1094795585, 1094795585];

$copy = unserialize(serialize(make()));
echo $copy->getTrace()[0]['function'], "\n";
$copy = unserialize('O:9:"Exception":1:{' . serialize($key) . serialize($forged) . '}');
echo json_encode($copy->getTrace()), "\n";

$property = new ReflectionProperty(Exception::class, 'trace');
echo $property->getValue(make())[0]['function'], ' ', $property->getRawValue(make())[0]['function'], "\n";
foreach (['setValue', 'setRawValue'] as $method) {
    $property->$method($exception = make(), $forged);
    echo json_encode($exception->getTrace()), "\n";
}

echo (@new ArrayObject(make()))[$key][0]['function'], "\n";
$view = @new ArrayObject($exception = make());
$view[$key] = $forged;
echo json_encode($exception->getTrace()), "\n";

$exception = make();
mb_convert_variables('UTF-16BE', 'ASCII', $exception);
echo bin2hex($exception->getTrace()[0]['function']), "\n";

class Sleeper extends Exception {
    public function __sleep() { return ["\0Exception\0trace"]; }
}
echo unserialize(serialize((fn() => new Sleeper)()))->getTrace()[0]['line'], "\n";

[$left, $right] = [make(), make()];
$left->getTrace();
var_dump($left == $right);
