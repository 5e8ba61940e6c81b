<?php
require 'common.inc';

$link = connect();
$link->query("set sql_mode = ''");
$link->query('create temporary table t ' . TYPES);
$link->query('insert into t values ' . TYPED_ROWS);
show('binary', fn() => $link->execute_query('select * from t where id > ?', [0])->fetch_all(MYSQLI_ASSOC));
show('execute_query', fn() => [$link->execute_query('insert into t (word) values (?), (?)', ['a', null]), $link->affected_rows,
    $link->insert_id, $link->info]);
show('execute_query error', fn() => $link->execute_query('insert into t (id) values (1)'));
show('kept by link', fn() => [$link->errno, $link->affected_rows]);
show('execute_query count', fn() => mysqli_execute_query($link, 'do ?', []));
show('bad prepare', fn() => $link->prepare('select * from none'));
show('kept by link', fn() => $link->errno);

$statement = $link->stmt_init();
show('early', fn() => $statement->execute());
$statement->prepare('select ?, ?, ?');
show('prepared', fn() => [$statement->param_count, $statement->field_count, $statement->affected_rows, $statement->num_rows]);
show('letter', fn() => $statement->bind_param('ixi', $a, $b, $c));
show('unbound', fn() => $statement->execute());
show('early fetch', fn() => $statement->fetch());
show('early result', fn() => $statement->get_result());
show('keys', fn() => $statement->execute(['a' => 1]));
show('types', fn() => $statement->bind_param('ii', $a));
show('count', fn() => $statement->bind_param('i', $a));
show('outputs', fn() => $statement->bind_result($a));
$statement->bind_param('ids', $int, $float, $string);
$statement->bind_result($x, $y, $z);
foreach ([['12abc', '1.5', 7], [null, 2, str_repeat('é', 500)], [PHP_INT_MIN, 1e100, ''], [true, null, 1.5]] as [$int, $float, $string]) {
    $statement->execute();
    echo json_encode([$statement->fetch(), $x, $y, strlen($z), md5($z), $statement->fetch(), $int]), "\n";
}
show('array', fn() => [$statement->execute([1, 2.5, null]), $statement->get_result()->fetch_row(), $statement->affected_rows]);
show('again', fn() => [$statement->execute(), $statement->execute(), $statement->get_result()->fetch_row()]);

$statement = new mysqli_stmt($link, 'select seq, repeat("x", seq * 300) from seq_1_to_4');
$statement->bind_result($x, $y);
$statement->execute();
show('busy', fn() => $link->query('do 1'));
show('stored', fn() => [$statement->store_result(), $statement->num_rows, $statement->affected_rows, $link->query('do 1')]);
for ($statement->data_seek(1); $statement->fetch();) echo $x, ':', strlen($y), "\n";
show('metadata', fn() => array_column($statement->result_metadata()->fetch_fields(), 'name'));
show('freed', fn() => [$statement->execute(), $statement->fetch(), $statement->free_result(), $link->query('do 1')]);
show('reset', fn() => [$statement->execute(), $statement->reset(), $link->query('do 1')]);
$statement = $link->prepare('select seq from seq_1_to_3');
$statement->bind_result($x);
$statement->attr_set(MYSQLI_STMT_ATTR_CURSOR_TYPE, MYSQLI_CURSOR_TYPE_READ_ONLY);
for ($statement->execute(); $statement->fetch();) echo $link->query("select $x * 2")->fetch_column(), "\n";
show('cursor', fn() => [$statement->execute(), $statement->fetch(), $statement->execute(), $statement->get_result()->num_rows,
    $statement->execute(), $statement->fetch(), $statement->attr_get(MYSQLI_STMT_ATTR_CURSOR_TYPE), $statement->close(), $link->query('do 1')]);
show('closed', fn() => $statement->errno);

[$first, $second] = [$link->prepare('select 1'), $link->prepare('select 2')];
show('close another', fn() => [$second->execute(), $first->close(), $second->get_result()->fetch_row()]);
show('failed prepare', fn() => $second->prepare('select * from none'));

$statement = $link->prepare('insert into t (id, huge, bytes, doc) values (?, ?, ?, ?)');
[$id, $huge, $blob] = [null, '18446744073709551614', ''];
$statement->bind_param('iibb', $id, $huge, $blob, $blob);
show('long data', fn() => [$statement->send_long_data(2, 'ab'), $statement->send_long_data(3, '[]'), $statement->send_long_data(2, 'cd'),
    $statement->send_long_data(0, 'x'), $statement->execute(), $statement->affected_rows, $id = $statement->insert_id,
    $link->query("select huge, bytes, doc from t where id = $id")->fetch_row(), $statement->get_result()]);
show('duplicate', fn() => $statement->execute([1, 1, '', '1']));
show('state', fn() => [$statement->error_list, $statement->sqlstate, $statement->affected_rows]);
show('warning', fn() => [$statement->execute([null, -1, 'z', '1']), $statement->get_warnings()->errno, $statement->errno]);

$link->query('create or replace procedure two_results(n int) begin select n; select n + 1, "b"; end');
$statement = $link->prepare('call two_results(?)');
$statement->execute([4]);
do {
    show('call', fn() => [($result = $statement->get_result()) ? $result->fetch_all() : null, $statement->more_results()]);
} while ($statement->next_result());
show('abandoned call', fn() => [$statement->execute([1]), $statement->close(), $link->query('drop procedure two_results')]);

$failing = 'select (select seq from seq_1_to_2 where seq < s.seq) from seq_1_to_3 s';
show('late error', fn() => $link->execute_query($failing));
$statement = $link->prepare($failing);
show('late error in fetch', fn() => [$statement->execute(), $statement->fetch(), $statement->fetch(), $statement->fetch()]);
show('late error in store', fn() => [$statement->execute(), $statement->store_result()]);

foreach (['prepared', 'plain'] as $kind) {
    [$victim, $endless] = [connect(), 'select * from seq_1_to_1000000000'];
    $kind === 'plain' ? $rows = $victim->query($endless, MYSQLI_USE_RESULT) : ($rows = $victim->prepare($endless))->execute();
    $link->query("kill $victim->thread_id");
    try {
        while ($kind === 'plain' ? $rows->fetch_row() : $rows->fetch());
    } catch (mysqli_sql_exception) {
        echo "$kind rows are cut off with an error\n";
    }
}

$statement = connect()->prepare('select 1');
show('link is gone', fn() => $statement->execute());
$statement = $link->prepare('select * from seq_1_to_3');
$statement->execute();
$link->close();
show('link is closed', fn() => $statement->execute());
