<?php
require 'common.inc';

function visible(object $object): array {
    preg_match_all('/^    \[(\w+)\]/m', print_r($object, true), $found);
    return $found[1];
}

$link = mysqli_init();
show('fresh', fn() => [visible($link), $link->errno, isset($link->server_info), $link->host_info ?? 'none']);
show('early read', fn() => $link->affected_rows);
show('early query', fn() => $link->query('do 1'));
show('write', fn() => $link->errno = 3);
show('clone', fn() => clone $link);
show('no socket', fn() => new mysqli('localhost', 'root', '', '', 0, __DIR__ . '/none.sock'));
show('denied', fn() => mysqli_connect('localhost', 'nobody', 'secret'));
show('no database', fn() => $link->real_connect('localhost', 'root', '', 'none'));
show('kept', fn() => [mysqli_connect_errno(), $link->connect_error, $link->errno]);
show('options', fn() => [$link->options(MYSQLI_INIT_COMMAND, 'set @a = 5'), $link->options(MYSQLI_INIT_COMMAND, 'select 1'),
    $link->options(MYSQLI_OPT_CONNECT_TIMEOUT, 3), $link->options(MYSQLI_SET_CHARSET_NAME, 'latin1'), $link->options(9999, 1)]);
show('connect', fn() => [$link->real_connect('p:localhost', 'root', null, null, null, null, MYSQLI_CLIENT_FOUND_ROWS),
    mysqli_connect_error(), $link->query('select @a, @@character_set_client')->fetch_row()]);
show('open', fn() => [visible($link), $link->host_info, $link->protocol_version, $link->sqlstate, $link->info,
    $link->server_info === $link->query('select version()')->fetch_column(), $link->server_version > 100000,
    $link->thread_id == $link->query('select connection_id()')->fetch_column(), str_starts_with($link->stat(), 'Uptime')]);
show('select_db', fn() => [$link->select_db('test'), $link->query('select database()')->fetch_row(), $link->ping()]);
show('bad select_db', fn() => $link->select_db('none'));
show('change_user', fn() => [$link->set_charset('gbk'), $link->change_user('root', '', 'mysql'),
    $link->query('select database(), @a, @@character_set_client')->fetch_row(), $link->character_set_name()]);
show('escape gbk', fn() => bin2hex($link->real_escape_string("\xbf\x27 \xbf\x5c")));
show('close', fn() => [$link->close(), visible($link), isset($link->errno)]);
show('closed read', fn() => $link->errno);
show('closed twice', fn() => $link->close());

$link = connect();
show('charset', fn() => [$link->affected_rows, $link->character_set_name(), $link->get_charset()]);
show('utf8', fn() => [$link->set_charset('UTF8'), $link->character_set_name()]);
show('bad charset', fn() => $link->set_charset('none'));
show('escape', fn() => [mysqli_real_escape_string($link, "a'b\"c\\\0\n\r\x1a%_é"), $link->escape_string('')]);
$link->query("set sql_mode = 'NO_BACKSLASH_ESCAPES'");
show('escape quotes', fn() => $link->escape_string("a'b\\"));

$link->query('create temporary table t (id int auto_increment primary key, n tinyint) engine innodb');
show('insert', fn() => [$link->query('insert into t (n) values (1), (2)'), $link->affected_rows, $link->insert_id, $link->info]);
show('select', fn() => [$link->query('select * from t')->num_rows, $link->affected_rows, $link->insert_id, $link->field_count, $link->info]);
$link->query('insert ignore into t (n) values (999), (-999)');
show('warnings', function () use ($link) {
    for ($all = [$link->warning_count], $warning = $link->get_warnings(), $more = true; $more; $more = $warning->next())
        $all[] = [$warning->errno, $warning->sqlstate, $warning->message];
    return [$all, $warning->errno, $link->query('do 1'), $link->get_warnings()];
});
show('transactions', fn() => [$link->begin_transaction(MYSQLI_TRANS_START_READ_WRITE | 1, 'one'), $link->query('delete from t where id = 1'),
    $link->savepoint('s'), $link->release_savepoint('s'), $link->rollback(MYSQLI_TRANS_COR_AND_CHAIN),
    $link->query('select count(*), @@in_transaction from t')->fetch_row(), $link->commit(0, 'a*/b'),
    $link->autocommit(false), $link->query('select @@autocommit')->fetch_row()]);
show('flags', fn() => $link->begin_transaction(-1));
show('savepoint', fn() => mysqli_savepoint($link, ''));
show('empty', fn() => mysqli_query($link, ''));
show('mode', fn() => $link->query('do 1', 77));
show('error', fn() => $link->query('select * from none'));
show('after', fn() => [$link->error_list, $link->affected_rows, $link->sqlstate]);

$driver = new mysqli_driver;
show('driver', fn() => [visible($driver), $driver->report_mode]);
$driver->report_mode = MYSQLI_REPORT_ALL;
show('index', fn() => $link->query('select * from t where n = 1'));
mysqli_report(MYSQLI_REPORT_ERROR);
show('warned', fn() => $link->query('select * from none'));
mysqli_report(MYSQLI_REPORT_OFF);
show('silent', fn() => [$link->query('select * from none'), $link->errno, $link->query('do 1'), $link->errno, $link->error]);
show('warned of connect', fn() => mysqli_connect('localhost', 'nobody', 'secret'));

$other = connect();
$other->query("kill $link->thread_id");
while ($other->query("select * from information_schema.processlist where id = $link->thread_id")->num_rows) usleep(1000);
show('killed', fn() => [$link->query('do 1'), $link->errno, $link->error, $link->ping(), $link->errno, $link->close()]);
