<?php
// Operations that share an array, or copy and grow it at once, leave the original as it was.
$defaults = ['size' => 1, 'colour' => null, 'border' => ['width' => [1, 2], 'style' => 'solid'], 'zero' => 0.0];
foreach ([$defaults, ['border' => ['width' => [1]]], ['border' => ['width' => [1 => 3]], 'size' => 1], ['zero' => -0.0, 'size' => true]] as $layer) {
    echo json_encode(array_replace_recursive($defaults, $layer), JSON_PRESERVE_ZERO_FRACTION), "\n";
}
echo json_encode($defaults), "\n";

$list = [1];
$base = ['inner' => ['list' => [1]]];
$result = array_replace_recursive($base, ['inner' => ['list' => [&$list[0]]]]);
$list[0] = 2;
echo json_encode([$base, $result]), "\n";

foreach ([2, 8, 16] as $size) {
    $full = [];
    for ($i = 0; $i < $size; $i++) $full["key$i"] = [$i];
    next($full);
    $named = $appended = $full;
    $named['more'] = 1;
    $appended[] = 1;
    echo count($full), ' ', count($named), ' ', key($named), ' ', $named['key1'][0], ' ', array_key_last($appended), "\n";
}

$fields = json_decode('{"a": 1, "b": [2]}', true);
$fields[strtolower('C')] = 3;
$object = (object) $fields;
$object->a = 5;
$fields['b'][] = 4;
echo json_encode([$fields, $object]), "\n";

function gather($a) {
    $b = 2;
    return @compact(['a', ['b', 'c']], 'b');
}
echo json_encode(gather(1)), "\n";
