<?php
// The container comes first, then the key, then the value.
set_error_handler(function (int $level, string $message) { echo $message, "\n"; });
$list = false;
$list[$key] = $value;
$list['other'] .= $value;
$number = 1;
try {
    $number[$key] = $value;
} catch (Error $error) {
    echo $error->getMessage(), "\n";
}
echo json_encode($list), "\n";
