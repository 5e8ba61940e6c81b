<?php
require __DIR__ . '/helpers.inc';

$db = PDO::connect('sqlite::memory:');
show('connected', fn () => [$db::class, $db->getAttribute(PDO::ATTR_DRIVER_NAME), $db->errorCode(), in_array('sqlite', PDO::getAvailableDrivers())]);
$db->exec('CREATE TABLE t (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, size REAL, data BLOB)');

echo "-- Parameters\n";
$insert = $db->prepare('INSERT INTO t (kind, size, data) VALUES (:kind, :size, :data)');
show('array', fn () => [$insert->execute(['kind' => 'a', ':size' => 1.5, 'data' => null]), $db->lastInsertId(), $insert->rowCount()]);
$insert->bindParam('kind', $kind);
$insert->bindValue('size', '2 kg', PDO::PARAM_INT);
$insert->bindValue('data', fopen('data:,x%00y', 'r'), PDO::PARAM_LOB);
$kind = 'b';
$insert->execute();
$kind = 'a';
$insert->bindValue('data', '');
$insert->execute();
$types = $db->prepare('SELECT typeof(?), typeof(?), typeof(?), ?');
show('as strings', fn () => [$types->execute([1, 1.5, null, false]), $types->fetch(PDO::FETCH_NUM)]);
show('too many', fn () => $types->execute([1, 2, 3, 4, 5]));
show('quote', fn () => $db->quote("it's"));

echo "-- Fetching\n";
class Item
{
    public $kind;
    private $id;
    public function __construct(public $note = null) { $this->note .= "/$this->id"; }
}
$rows = fn (string $columns = 'id, kind') => $db->query("SELECT $columns FROM t ORDER BY id");
foreach (['DEFAULT', 'ASSOC', 'NUM', 'OBJ', 'COLUMN', 'KEY_PAIR'] as $mode) show($mode, fn () => $rows()->fetchAll(constant("PDO::FETCH_$mode")));
show('types', fn () => $rows('size, data')->fetchAll(PDO::FETCH_NUM));
show('named', fn () => $rows('id, kind AS id, 1')->fetch(PDO::FETCH_NAMED));
show('group', fn () => [$rows('kind, id')->fetchAll(PDO::FETCH_GROUP | PDO::FETCH_COLUMN), $rows('kind, id')->fetchAll(PDO::FETCH_UNIQUE | PDO::FETCH_ASSOC), $rows('kind, id')->fetchAll(PDO::FETCH_GROUP)]);
show('class', fn () => [$rows()->fetchObject(Item::class, ['n']), $rows()->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_PROPS_LATE, Item::class)[0]]);
show('class from a column', fn () => $rows("'Item', id")->fetch(PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE)::class);
show('function', fn () => $rows()->fetchAll(PDO::FETCH_FUNC, fn ($id, $kind) => "$id$kind"));
show('into', fn () => $db->query('SELECT kind FROM t', PDO::FETCH_INTO, new Item())->fetch());
show('lazy', fn () => [($row = $rows()->fetch(PDO::FETCH_LAZY))->kind, $row[0], isset($row['none'])]);
show('iterator', fn () => iterator_to_array($db->query('SELECT id, kind FROM t', PDO::FETCH_COLUMN, 1)));
$select = $rows('id, data');
$select->bindColumn(1, $id);
$select->bindColumn('data', $data, PDO::PARAM_LOB);
$select->fetch();
$select->fetch(PDO::FETCH_BOUND);
show('bound', fn () => [$id, stream_get_contents($data), $select->columnCount(), $select->getColumnMeta(1), $select->closeCursor(), $select->fetch()]);
$db->setAttribute(PDO::ATTR_CASE, PDO::CASE_UPPER);
$db->setAttribute(PDO::ATTR_STRINGIFY_FETCHES, true);
$db->setAttribute(PDO::ATTR_ORACLE_NULLS, PDO::NULL_TO_STRING);
$db->setAttribute(PDO::ATTR_DEFAULT_FETCH_MODE, PDO::FETCH_ASSOC);
show('converted', fn () => $rows('id, size, data')->fetch());
show('bad mode', fn () => $rows()->setFetchMode(PDO::FETCH_COLUMN));
show('bad column', fn () => $rows()->fetchColumn(9));

echo "-- Errors and transactions\n";
show('syntax', fn () => $db->query('NONSENSE'));
show('constraint', fn () => $insert->execute([null, null, null]));
show('afterwards', fn () => [$insert->errorCode(), $insert->errorInfo()]);
$db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_WARNING);
show('warning', fn () => [$db->exec('DROP TABLE none'), $db->errorInfo(), $db->exec('SELECT 1'), $db->errorInfo()]);
$db->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_EXCEPTION);
show('rolled back', fn () => [$db->beginTransaction(), $db->exec('DELETE FROM t'), $db->inTransaction(), $db->rollBack(), $rows('count(*)')->fetchColumn()]);
show('no transaction', $db->commit(...));
show('no driver', fn () => new PDO('none:'));
show('no file', fn () => new PDO('sqlite:/no/such/file'));

echo "-- Extending\n";
class OwnStatement extends PDOStatement
{
    private function __construct(public string $tag) {}
}
$db = new Pdo\Sqlite('sqlite::memory:', options: [PDO::ATTR_STATEMENT_CLASS => [OwnStatement::class, ['tag']], PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_NUM]);
show('statement class', fn () => $db->query('SELECT 1'));
$db->createFunction('twice', fn ($x) => $x * 2, 1);
$db->createFunction('fail', fn () => throw new LogicException('inside'));
$db->createAggregate('joined', fn ($text, $row, $x) => "$text$row$x", fn ($text) => "<$text>");
$db->createCollation('by_length', fn ($a, $b) => strlen($a) <=> strlen($b));
show('routines', fn () => $db->query("SELECT twice(2), joined(column1), 'b' < 'aa' COLLATE by_length FROM (VALUES ('x'), ('y'))")->fetch());
show('throwing', fn () => $db->query('SELECT fail()'));
$db->setAuthorizer(fn (int $action) => $action === SQLite3::CREATE_TABLE ? Pdo\Sqlite::DENY : Pdo\Sqlite::OK);
show('refused', fn () => $db->exec('CREATE TABLE t (a)'));
$old = new PDO('sqlite::memory:');
show('old name', fn () => [$old->sqliteCreateFunction('up', 'strtoupper'), $old->query("SELECT up('a')")->fetchColumn()]);
$open = fn () => new PDO('sqlite::memory:', options: [PDO::ATTR_PERSISTENT => true]);
show('persistent', fn () => [$open()->exec('CREATE TABLE kept (a)'), $open()->query('SELECT count(*) FROM kept')->fetchColumn()]);

ini_set('open_basedir', __DIR__);
set_error_handler(fn () => true);
show('confined', fn () => new PDO('sqlite:/outside.db'));
show('confined', fn () => $old->exec("ATTACH '/outside.db' AS other"));
