<?php
require 'common.inc';

class Row {
    private int $id;
    public function __construct(public $extra = null) { echo "constructed with $this->id\n"; }
    public function __set($name, $value) { echo "set $name\n"; }
}

$link = connect();
$link->query("set sql_mode = ''");
$link->query('create temporary table t ' . TYPES);
$link->query('insert into t values ' . TYPED_ROWS);
show('text', fn() => $link->query('select * from t')->fetch_all(MYSQLI_ASSOC));
show('fields', fn() => array_map(fn($field) => implode(' ', (array) $field), $link->query('select *, null, 1.5 from t x')->fetch_fields()));
$link->options(MYSQLI_OPT_INT_AND_FLOAT_NATIVE, true);
show('native', fn() => $link->query('select * from t')->fetch_all());
$link->options(MYSQLI_OPT_INT_AND_FLOAT_NATIVE, false);

$result = $link->query('select seq id, seq * 2 `7`, null n, "x" n from seq_1_to_6');
print_r($result);
show('rows', fn() => [$result->fetch_row(), $result->lengths, $result->fetch_assoc(), $result->fetch_array(), $result->fetch_column(1),
    $result->fetch_object(), mysqli_fetch_object($result, Row::class, ['extra' => 1]), $result->fetch_row(), $result->fetch_column(),
    mysqli_fetch_lengths($result)]);
show('seek', fn() => [$result->data_seek(6), $result->data_seek(4), $result->fetch_all(MYSQLI_BOTH)]);
show('iterate', fn() => [iterator_to_array($result), iterator_to_array($result->getIterator())[5]]);
show('field cursor', fn() => [$result->field_seek(3), $result->fetch_field()->name, $result->current_field, $result->fetch_field(),
    $result->fetch_field_direct(1)->name]);
show('mode', fn() => $result->fetch_array(9));
show('column', fn() => mysqli_fetch_column($result, 9));
show('negative', fn() => $result->data_seek(-1));
show('class', fn() => $result->fetch_object('None'));
show('interface', fn() => $result->fetch_object('Countable'));
$result->free();
show('freed', fn() => $result->num_rows);
show('objects', function () use ($link) {
    $result = $link->query('select seq a, "b" from seq_1_to_4');
    while ($row = $result->fetch_object()) [$row->c, $rows[]] = [$row->a++, $row];
    return $rows;
});
show('long', fn() => array_map('strlen', $link->query('select repeat("x", 126), repeat("x", 127), repeat("y", 3000000), 1')->fetch_row()));

$result = $link->query('select * from seq_1_to_3', MYSQLI_USE_RESULT);
show('unbuffered', fn() => [$result->type, $result->num_rows, $result->fetch_row()]);
show('unbuffered seek', fn() => $result->data_seek(0));
show('unbuffered count', fn() => mysqli_num_rows($result));
show('busy', fn() => $link->query('do 1'));
show('rest', fn() => [iterator_to_array($result), $result->num_rows, $link->query('do 1')]);
show('abandoned', fn() => [$link->query('select * from seq_1_to_9999', MYSQLI_USE_RESULT)->fetch_row(), $link->query('do 1')]);
show('late error', fn() => $link->query('select (select seq from seq_1_to_2 where seq < s.seq) from seq_1_to_3 s'));
show('constructed', fn() => [$link->real_query('select 5'), (new mysqli_result($link))->fetch_row(), $link->store_result()]);

show('several refused', fn() => $link->query('do 1; do 2'));
$link->multi_query('select 1; do 2; select 3; select * from none; select 5');
show('several busy', fn() => $link->select_db('test'));
for ($i = 0; $i < 4; $i++)
    show('several', fn() => [($result = $link->store_result()) ? $result->fetch_all() : null, $link->more_results(), $link->next_result()]);
show('several refused again', fn() => $link->query('do 1; do 2'));

[$quick, $idle] = [connect(), connect()];
$quick->query('select 8', MYSQLI_ASYNC);
show('awaiting', fn() => $quick->query('do 1'));
[$read, $error, $reject] = [[$idle, $quick], [$quick], []];
echo mysqli::poll($read, $error, $reject, 30), ' ', json_encode([$read === [$quick], $error, $reject === [$idle]]), "\n";
show('reaped', fn() => $quick->reap_async_query()->fetch_row());

[$stored, $unread] = [$link->query('select 1'), $link->query('select * from seq_1_to_3', MYSQLI_USE_RESULT)];
$link->close();
show('after close', fn() => $stored->fetch_row());
try {
    $unread->fetch_row();
} catch (mysqli_sql_exception) {
    echo "no more rows\n";
}
