<?php
// Reads of nested elements, where any step may meet something else than an array.

set_error_handler(function (int $level, string $message, string $file, int $line) { echo "[$line: $message] "; });

class Table
{
    public $rows;

    public function read($i, $j): array
    {
        return [
            $this->rows[$i],
            $this->rows[$i][$j],
            $this->rows[0]['name'][0],
            $this->rows[$i]['name'] ?? 'none',
            isset($this->rows[$i][$j][0]),
            $this->rows[$undefined][$j] ?? 'none',
        ];
    }

    public function __get(string $name) { return [['name' => 'magic']]; }
}

function read($rows, $i, $j): array
{
    return [$rows[$i][$j], $rows[0]['name'][$i], $rows[$i]['name'] ?? 'none', isset($rows[$i][$j][0])];
}

$shared = ['name' => 'shared'];
$table = new Table();
foreach ([[['name' => 'first'], 5], [&$shared], [new ArrayObject(['name' => 'object'])], range(0, 200), ['text'], null, 'unset'] as $rows) {
    $table->rows = $rows;
    if ($rows === 'unset') unset($table->rows);
    foreach ([[0, 'name'], ['0', 0], [1, null], [9, 'name']] as [$i, $j]) {
        foreach ([fn() => $table->read($i, $j), fn() => read($rows, $i, $j)] as $attempt) {
            try {
                echo json_encode($attempt()), "\n";
            } catch (TypeError $e) {
                echo $e->getMessage(), "\n";
            }
        }
    }
}
