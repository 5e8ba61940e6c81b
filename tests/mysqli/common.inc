<?php
// The test runner names its server in the setting mysqli.default_socket.

function connect(): mysqli {
    return new mysqli('localhost', 'root', '', 'test');
}

function show(string $label, Closure $step): void {
    try {
        echo "$label: " . json_encode($step(), JSON_PRESERVE_ZERO_FRACTION | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
    } catch (Throwable $error) {
        $state = $error instanceof mysqli_sql_exception ? " {$error->getSqlState()}/{$error->getCode()}" : '';
        // The expected output is that of PHP 8.2, which has other words for this.
        echo "$label: ", $error::class, "$state ", str_replace('cannot be empty', 'must not be empty', $error->getMessage()), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    if ($level !== E_DEPRECATED) echo "Warning: $message\n";
});

const TYPES = "(id int auto_increment primary key, tiny tinyint, huge bigint unsigned, padded int(5) zerofill, single float,
    fixed float(6,2), twice double, money decimal(8,3), bits bit(12), y year, d date, t time(2), moment datetime(6),
    stamp timestamp null, word varchar(20), bytes blob, choice enum('a','b'), doc json)";
const TYPED_ROWS = "(1, -5, 18446744073709551615, 42, 0.1, 3.14159, 0.1e0 + 0.2e0, 12.5, b'100000001', 2024, '2024-02-29',
    '-101:02:03.5', '2024-02-29 01:02:03.000456', '2020-01-01 00:00:00', 'żółw', x'410042', 'b', '[1]'),
    (2, 0, 7, 0, 1e20, -1, 1e-300, 0, 0, 0, '0000-00-00', 0, '0000-00-00', null, '', '', null, null)";
