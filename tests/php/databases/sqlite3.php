<?php
require __DIR__ . '/helpers.inc';

$db = new SQLite3(':memory:');
$db->query('CREATE TABLE t (id INTEGER PRIMARY KEY, v); INSERT INTO t (v) VALUES (zeroblob(4))');
$insert = $db->prepare('INSERT INTO t (v) VALUES (:v)');
foreach ([1, 2.5, 'text', null, true] as $value) {
    $insert->bindValue('v', $value);
    $insert->execute();
}
$insert->bindParam(1, $variable, SQLITE3_INTEGER);
$variable = '7 days';
show('statement', fn () => [$insert->getSQL(true), $insert->paramCount(), $insert->readOnly(), $insert->bindValue('none', 1), $insert->execute()->numColumns(), $db->lastInsertRowID(), $db->changes()]);
$result = $db->query('SELECT id, v FROM t WHERE id > 1');
show('rows', fn () => [$result->columnName(1), $result->columnType(0), $result->fetchArray(), $result->columnType(1), $result->fetchArray(SQLITE3_ASSOC), $result->fetchAll(SQLITE3_NUM), $result->reset(), $result->fetchArray(SQLITE3_NUM)]);
show('finalized', fn () => [$result->finalize(), $result->fetchArray()]);
show('single', fn () => [$db->querySingle('SELECT count(*) FROM t'), $db->querySingle('SELECT 1 AS a', true), $db->querySingle('SELECT 1 WHERE 0'), $db->querySingle('SELECT 1 WHERE 0', true), SQLite3::escapeString("it's")]);

$blob = $db->openBlob('t', 'v', 1, flags: SQLITE3_OPEN_READWRITE);
show('blob', fn () => [fwrite($blob, 'ab'), fwrite($blob, 'too long'), rewind($blob), bin2hex(fread($blob, 9)), fstat($blob)['size'], fclose($blob)]);
$db->createFunction('kinds', fn (...$values) => implode(',', array_map(gettype(...), $values)));
$db->createAggregate('total_of', fn ($sum, $row, $x) => $sum + $x, fn ($sum) => $sum);
show('routines', fn () => $db->querySingle("SELECT kinds(1, 1.5, 'a', NULL) AS k, total_of(id) AS n FROM t", true));
$copy = new SQLite3(':memory:');
show('backup', fn () => [$db->backup($copy), $copy->querySingle('SELECT count(*) FROM t')]);

show('warning', fn () => [$db->exec('NONSENSE'), $db->lastErrorCode(), $db->lastErrorMsg(), $db->prepare('SELECT * FROM none')]);
$db->enableExceptions(true);
show('exception', fn () => $db->exec('INSERT INTO t (id) VALUES (1)'));
show('no file', fn () => new SQLite3('/no/such/file'));
show('closed', fn () => [$db->close(), $insert->execute()]);
