<?php
require __DIR__ . '/common.inc';
error_reporting(E_ALL & ~E_DEPRECATED); // PHP 8.2 has only the old names of the constants.

$source = "mysql:unix_socket=$argv[1];dbname=test;charset=utf8mb4";
show('no server', fn() => new PDO("mysql:unix_socket=$argv[1].none"));
show('no database', fn() => new PDO("mysql:unix_socket=$argv[1];dbname=none", 'root'));
show('no charset', fn() => new PDO("$source; charset=none", 'root'));
show('user in source', fn() => (new PDO("$source;user=root"))->query('SELECT CURRENT_USER()')->fetchColumn());
show('initial', fn() => (new PDO($source, 'root', '', [PDO::MYSQL_ATTR_INIT_COMMAND => 'SET @a = 5', PDO::ATTR_AUTOCOMMIT => false]))->query('SELECT @a, @@autocommit')->fetch(PDO::FETCH_NUM));
show('one statement', fn() => (new PDO($source, 'root', '', [PDO::MYSQL_ATTR_MULTI_STATEMENTS => false]))->exec('DO 1; DO 2'));

$pdo = new PDO($source, 'root');
foreach (['ATTR_DRIVER_NAME', 'ATTR_AUTOCOMMIT', 'ATTR_EMULATE_PREPARES', 'ATTR_CONNECTION_STATUS', 'ATTR_DEFAULT_STR_PARAM', 'MYSQL_ATTR_USE_BUFFERED_QUERY', 'MYSQL_ATTR_LOCAL_INFILE', 'MYSQL_ATTR_LOCAL_INFILE_DIRECTORY', 'ATTR_TIMEOUT'] as $name) {
    show($name, fn() => (string) $pdo->getAttribute(constant("PDO::$name")));
}
show('server', fn() => [$pdo->getAttribute(PDO::ATTR_SERVER_VERSION) === $pdo->query('SELECT VERSION()')->fetchColumn(), strtok($pdo->getAttribute(PDO::ATTR_SERVER_INFO), ' '), strtok($pdo->getAttribute(PDO::ATTR_CLIENT_VERSION), ' ')]);
show('quote', fn() => [$pdo->quote("a'b\"\\\0\n"), $pdo->quote('n', PDO::PARAM_STR | PDO::PARAM_STR_NATL), $pdo->quote('1', PDO::PARAM_INT)]);

$pdo->exec('CREATE TEMPORARY TABLE t (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, name VARCHAR(10) NOT NULL UNIQUE, price DECIMAL(5, 2), ratio DOUBLE, data BLOB, made DATETIME, flag BIT(1), big BIGINT UNSIGNED, y YEAR, f FLOAT)');
show('insert', fn() => [$pdo->exec("INSERT INTO t VALUES (NULL, 'a', 1.5, 0.1, 'b', '2020-01-02', 1, ~0, 2020, 1.1), (NULL, 'b', NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL)"), $pdo->lastInsertId()]);
show('duplicate', fn() => $pdo->exec("INSERT INTO t (name) VALUES ('a')"));
show('too long', fn() => $pdo->exec("INSERT INTO t (name) VALUES (REPEAT('a', 20))"));
show('syntax', fn() => $pdo->exec('SELEKT'));
show('exec of rows', fn() => [$pdo->exec('DO 1; DO 2'), $pdo->exec("UPDATE t SET name = name")]);
show('later failure', fn() => $pdo->exec('DO 1; SELECT absent'));
check_placeholders($pdo);
$pdo->exec('DROP PROCEDURE IF EXISTS two; CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2 AS b, 3 AS c; END');
foreach ([true, false] as $emulates) {
    $pdo->setAttribute(PDO::ATTR_EMULATE_PREPARES, $emulates);
    show('rows', fn() => $pdo->query('SELECT * FROM t')->fetchAll(PDO::FETCH_ASSOC));
    show('quotes', fn() => given($pdo, "SELECT 'a\\'?', \"b\"\"?\", ?", ['c']));
    show('id', fn() => [$pdo->prepare('REPLACE INTO t (id, name) VALUES (?, ?)')->execute([2, 'b']), $pdo->lastInsertId()]);
    show('limit', fn() => bound($pdo, 'SELECT name FROM t ORDER BY id LIMIT ?', [1, 1, PDO::PARAM_INT]));
    show('changed', fn() => [($s = $pdo->prepare('UPDATE t SET data = ?'))->execute([$emulates]), $s->rowCount(), $s->columnCount(), $s->fetch(), $s->fetchAll()]);
    show('meta', fn() => array_map($pdo->query('SELECT id, name, price, data, 1 + 1 FROM t')->getColumnMeta(...), [0, 1, 2, 3, 4, 5]));
    show('sets', function () use ($pdo) {
        $statement = $pdo->query('CALL two()');
        do $sets[] = $statement->fetchAll(PDO::FETCH_ASSOC); while ($statement->nextRowset());
        return $sets;
    });
    show('sets left', fn() => [$s = $pdo->query('CALL two()'), $pdo->query('SELECT 1')]);
    show('sets closed', fn() => [($s = $pdo->query('CALL two()'))->closeCursor(), $pdo->query('SELECT 1')->fetchColumn()]);
    show('several', fn() => [($s = $pdo->query('SELECT 1; SELECT 2 AS b'))->nextRowset(), $s->fetch()]);
    show('not prepared', fn() => $pdo->query('LOCK TABLES t READ')->rowCount() + $pdo->exec('UNLOCK TABLES'));
    $pdo->setAttribute(PDO::MYSQL_ATTR_USE_BUFFERED_QUERY, false);
    show('unbuffered', fn() => [($s = $pdo->query('SELECT id FROM t'))->fetchColumn(), $s->rowCount(), $pdo->query('SELECT 1')]);
    show('unbuffered closed', fn() => [($s = $pdo->query('SELECT id FROM t'))->closeCursor(), $pdo->query('SELECT 1')->fetchAll(PDO::FETCH_COLUMN)]);
    $pdo->setAttribute(PDO::MYSQL_ATTR_USE_BUFFERED_QUERY, true);
}
$pdo->setAttribute(PDO::ATTR_EMULATE_PREPARES, true);
show('id after select', fn() => [$pdo->exec("INSERT INTO t (id, name) VALUES (50, 'c')"), $pdo->lastInsertId(), $pdo->query('SELECT 1')->fetchColumn(), $pdo->lastInsertId()]);
check_transactions($pdo, 't');
$pdo->setAttribute(PDO::ATTR_STRINGIFY_FETCHES, true);
$pdo->setAttribute(PDO::ATTR_FETCH_TABLE_NAMES, true);
show('strings', fn() => $pdo->query('SELECT id, ratio, 1e20, CAST(1.5 AS DOUBLE) FROM t LIMIT 1')->fetch(PDO::FETCH_ASSOC));
show('local file', fn() => $pdo->exec("LOAD DATA LOCAL INFILE 'common.inc' INTO TABLE t"));
show('gone', fn() => [(new PDO($source, 'root'))->exec('KILL ' . $pdo->query('SELECT CONNECTION_ID()')->fetchColumn()), $pdo->query('SELECT SLEEP(1)')]);
