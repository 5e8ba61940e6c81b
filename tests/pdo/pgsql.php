<?php
require __DIR__ . '/common.inc';

$source = "pgsql:host=$argv[1];port=5432;dbname=postgres";
show('no server', fn() => new PDO("pgsql:host=$argv[1]/none;port=5432"));
show('no user', fn() => new PDO($source, "no'body\\"));
show('user in source', fn() => new PDO("$source;user=postgres", 'other')->query('SELECT current_user')->fetchColumn());
$pdo = PDO::connect($source, 'postgres');
show('class', fn() => $pdo);
foreach (['ATTR_DRIVER_NAME', 'ATTR_EMULATE_PREPARES', 'ATTR_CONNECTION_STATUS', 'ATTR_AUTOCOMMIT', 'ATTR_PREFETCH'] as $name) {
    show($name, fn() => $pdo->getAttribute(constant("PDO::$name")));
}
show('server', fn() => [$pdo->getAttribute(PDO::ATTR_SERVER_VERSION) === $pdo->query('SHOW server_version')->fetchColumn(), preg_replace('/PID: \d+|Style: .*/', '', $pdo->getAttribute(PDO::ATTR_SERVER_INFO)), $pdo->getPid() === $pdo->query('SELECT pg_backend_pid()')->fetchColumn()]);
show('quote', fn() => [$pdo->quote("a'b\\"), $pdo->quote("\0\xff", PDO::PARAM_LOB), $pdo->escapeIdentifier('a"b')]);
show('quote bad text', fn() => $pdo->quote("\xff"));
show('bad identifier', fn() => $pdo->escapeIdentifier("\xff"));

$pdo->exec('CREATE TEMPORARY TABLE t (id serial PRIMARY KEY, name varchar(10) NOT NULL UNIQUE, price numeric(5, 2), ratio float8, data bytea, made timestamp, flag bool, big int8, doc jsonb, f float4)');
show('no id yet', fn() => $pdo->lastInsertId());
show('insert', fn() => [$pdo->exec("INSERT INTO t VALUES (DEFAULT, 'a', 1.5, 0.1, '\\x00ff', '2020-01-02', true, 9223372036854775807, '{\"k\": 1}', 1.1), (DEFAULT, 'b', NULL, NULL, '', NULL, false, NULL, NULL, NULL)"), $pdo->lastInsertId(), $pdo->lastInsertId('t_id_seq')]);
show('no sequence', fn() => $pdo->lastInsertId('absent'));
show('duplicate', fn() => $pdo->exec("INSERT INTO t (name) VALUES ('a')"));
show('syntax', fn() => $pdo->exec('SELEKT'));
show('exec of rows', fn() => [$pdo->exec('SELECT 1; SELECT 2'), $pdo->exec('UPDATE t SET name = name')]);
check_placeholders($pdo);
foreach ([[PDO::ATTR_EMULATE_PREPARES => true], [Pdo\Pgsql::ATTR_DISABLE_PREPARES => true], []] as $options) {
    $other = $pdo->prepare("SELECT ?::int, doc ?? 'k', $$?$$, \$a\$ :b $$ \$a\$, E'\\'?', 'a\\', 1 AS \"?\" FROM t ORDER BY id LIMIT 1", $options);
    show('syntax', fn() => [$other->execute([1]), $other->fetch(PDO::FETCH_NUM), $pdo->query('SELECT COUNT(*) FROM pg_prepared_statements')->fetchColumn()]);
    $other = $pdo->prepare('UPDATE t SET data = :data, flag = :flag WHERE id = :id RETURNING data, flag', $options);
    show('binary', fn() => [$other->bindValue('data', "\0\1\\", PDO::PARAM_LOB), $other->bindValue('flag', false, PDO::PARAM_BOOL), $other->bindValue('id', 1, PDO::PARAM_INT), $other->execute(), $other->rowCount(), $other->fetch(PDO::FETCH_NUM)]);
    unset($other);
}
show('rows', fn() => $pdo->query('SELECT * FROM t ORDER BY id')->fetchAll(PDO::FETCH_ASSOC));
show('floats', fn() => var_export($pdo->query("SELECT 'NaN'::float8, '-Infinity'::float8, 1::oid, 2::int2")->fetch(PDO::FETCH_NUM), true));
show('meta', fn() => array_map(fn($meta) => array_diff_key($meta, ['pgsql:table_oid' => 0]), array_map($pdo->query('SELECT id, name, price, data, flag, 1.5::float8 FROM t')->getColumnMeta(...), [0, 1, 2, 3, 4, 5])));
show('bound columns', function () use ($pdo) {
    $statement = $pdo->query('SELECT data, data FROM t ORDER BY id');
    $statement->bindColumn(1, $stream, PDO::PARAM_LOB);
    $statement->bindColumn(2, $text, PDO::PARAM_STR);
    return [$statement->fetch(PDO::FETCH_BOUND), $stream, $text];
});
show('several', fn() => $pdo->query('SELECT 1; SELECT 2'));
show('scroll', function () use ($pdo) {
    $statement = $pdo->prepare('SELECT generate_series(1, ?)', [PDO::ATTR_CURSOR => PDO::CURSOR_SCROLL]);
    $statement->execute([5]);
    $moves = [[PDO::FETCH_ORI_LAST, 0], [PDO::FETCH_ORI_PRIOR, 0], [PDO::FETCH_ORI_ABS, 2], [PDO::FETCH_ORI_REL, 1], [PDO::FETCH_ORI_FIRST, 0], [PDO::FETCH_ORI_NEXT, 0], [PDO::FETCH_ORI_ABS, 9]];
    return array_map(fn($move) => $statement->fetch(PDO::FETCH_COLUMN, ...$move), $moves);
});
check_transactions($pdo, 't');
show('failed transaction', function () use ($pdo) {
    $pdo->beginTransaction();
    show('first', fn() => $pdo->query('SELECT 1 / 0'));
    show('second', fn() => $pdo->query('SELECT 1'));
    return [$pdo->inTransaction(), $pdo->rollBack()];
});

$pdo->exec('CREATE TEMPORARY TABLE c (a int, b text)');
$file = tempnam(sys_get_temp_dir(), 'copy');
show('copy', fn() => [$pdo->copyFromArray('c', ["1\tone", "2\t\\N\n"]), $pdo->copyFromArray('c', new ArrayIterator(['x,3']), ',', 'x', 'b, a'), $pdo->copyToArray('c'), $pdo->copyToArray('c', '|', 'null', 'b')]);
show('copy files', fn() => [$pdo->copyToFile('c', $file, ';'), file_get_contents($file), $pdo->copyFromFile('c', $file, ';'), count($pdo->copyToArray('c'))]);
unlink($file);
show('copy bad row', fn() => $pdo->copyFromArray('c', ['x']));
show('copy no table', fn() => $pdo->copyToArray('absent'));
show('copy no file', fn() => $pdo->copyFromFile('c', 'absent'));
show('copy nothing', fn() => $pdo->copyFromArray('c', []));

$pdo->beginTransaction();
show('large object', function () use ($pdo) {
    $stream = $pdo->lobOpen($oid = $pdo->lobCreate(), 'w');
    fwrite($stream, 'large');
    fclose($stream);
    $stream = $pdo->lobOpen($oid);
    $statement = $pdo->query("SELECT $oid::oid");
    $statement->bindColumn(1, $column, PDO::PARAM_LOB);
    $statement->fetch(PDO::FETCH_BOUND);
    return [fread($stream, 2), fseek($stream, 3), fread($stream, 9), fclose($stream), plain($column), fclose($column), $pdo->lobUnlink($oid)];
});
show('no large object', fn() => $pdo->lobOpen('1'));
$pdo->rollBack();

$pdo->exec("LISTEN news; NOTIFY news, 'text'; NOTIFY news");
show('notify', fn() => [array_diff_key($pdo->getNotify(PDO::FETCH_ASSOC), ['pid' => 0]), array_keys($pdo->getNotify()), $pdo->getNotify(PDO::FETCH_NUM, 1)]);
show('notify mode', fn() => $pdo->getNotify(PDO::FETCH_OBJ));
show('notify time', fn() => $pdo->getNotify(PDO::FETCH_NUM, -1));
$notice = "DO $$ BEGIN RAISE NOTICE 'hello'; END $$";
show('unheard', fn() => $pdo->exec($notice));
show('heard', fn() => [$pdo->setNoticeCallback(fn($text) => print $text), $pdo->exec($notice)]);
show('throwing', fn() => [$pdo->setNoticeCallback(fn() => throw new Exception('thrown')), $pdo->exec($notice)]);
show('old names', fn() => [is_int(new PDO($source, 'postgres')->pgsqlGetPid()), new PDO($source, 'postgres')->pgsqlLOBUnlink('x')]);
show('wrong class', fn() => new Pdo\Sqlite($source, 'postgres'));
