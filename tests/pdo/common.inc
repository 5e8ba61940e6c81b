<?php
// The first argument is the address of the server.
ob_start(fn($text) => preg_replace('/pdo_stmt_\w+/', 'NAME', str_replace($argv[1], 'ADDRESS', $text)));
set_error_handler(function ($level, $message) {
    if (error_reporting() & $level) echo "  error $level: $message\n";
});

function plain(mixed $value): mixed {
    return is_array($value) ? array_map(plain(...), $value)
        : (is_resource($value) ? 'stream ' . bin2hex(stream_get_contents($value)) : (is_object($value) ? $value::class : $value));
}

function show(string $label, Closure $action): void {
    try {
        $text = json_encode(plain($action()), JSON_UNESCAPED_SLASHES | JSON_PRESERVE_ZERO_FRACTION | JSON_INVALID_UTF8_SUBSTITUTE);
    } catch (Throwable $e) {
        $text = $e::class . ' ' . json_encode([$e->getCode(), $e->errorInfo[0] ?? null, $e->errorInfo[1] ?? 0]) . ' ' . $e->getMessage();
    }
    echo "$label: $text\n";
}

/** Each binding is a key, a value and a type. */
function bound(PDO $pdo, string $sql, array ...$bindings): array {
    $statement = $pdo->prepare($sql);
    foreach ($bindings as $binding) $statement->bindValue(...$binding);
    $statement->execute();
    return $statement->fetchAll(PDO::FETCH_NUM);
}

function given(PDO $pdo, string $sql, ?array $values): array {
    $statement = $pdo->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_NUM);
}

function memory(string $content) {
    $stream = fopen('php://memory', 'r+');
    fwrite($stream, $content);
    rewind($stream);
    return $stream;
}

/** What both drivers do with placeholders, whether or not the server prepares the statement. */
function check_placeholders(PDO $pdo): void {
    foreach ([true, false] as $emulates) {
        echo $emulates ? "-- emulated\n" : "-- prepared\n";
        $pdo->setAttribute(PDO::ATTR_EMULATE_PREPARES, $emulates);
        show('positions', fn() => given($pdo, 'SELECT ?, ?, ?', ["it's \\ ?", 5, null]));
        show('names', fn() => given($pdo, "SELECT :a, :b_2, ':c ?' /* :d ? */ -- :e ?\n", ['b_2' => 2, ':a' => 1]));
        show('twice', fn() => given($pdo, 'SELECT :a, :a', ['a' => 1]));
        show('names by position', fn() => given($pdo, 'SELECT :a, :b', [1, 2]));
        show('mixed', fn() => given($pdo, 'SELECT :a, ?', [1, 2]));
        show('too few', fn() => given($pdo, 'SELECT ?, ?', [1]));
        show('too many', fn() => given($pdo, 'SELECT ?', [1, 2]));
        show('none given', fn() => given($pdo, 'SELECT ?', null));
        show('none wanted', fn() => given($pdo, 'SELECT 1', [1]));
        show('unknown name', fn() => given($pdo, 'SELECT :a', ['b' => 1]));
        show('extra name', fn() => given($pdo, 'SELECT :a', ['a' => 1, 'b' => 1]));
        show('bind unknown', fn() => $pdo->prepare('SELECT :a')->bindValue('b', 1));
        show('bind beyond', fn() => $pdo->prepare('SELECT ?')->bindValue(2, 1));
        show('types', fn() => bound($pdo, 'SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?', [1, 7, PDO::PARAM_INT], [2, '8', PDO::PARAM_INT], [3, true, PDO::PARAM_BOOL], [4, 'x', PDO::PARAM_NULL], [5, 1.5], [6, false, PDO::PARAM_INT], [7, 0, PDO::PARAM_BOOL], [8, null, PDO::PARAM_INT], [9, 2.5, PDO::PARAM_INT]));
        show('stream', fn() => bound($pdo, 'SELECT ?', [1, memory('abc'), PDO::PARAM_LOB]));
        show('variable', function () use ($pdo) {
            $statement = $pdo->prepare('SELECT :n');
            $statement->bindParam('n', $n);
            foreach (['a', 'b'] as $n) $rows[] = [$statement->execute(), $statement->fetchColumn(), $statement->rowCount()];
            $statement->debugDumpParams();
            return [$rows, $statement->getAttribute(PDO::ATTR_EMULATE_PREPARES)];
        });
        show('no table', fn() => $pdo->prepare('SELECT * FROM absent')->execute());
    }
}

function check_transactions(PDO $pdo, string $table): void {
    show('roll back', fn() => [$pdo->beginTransaction(), $pdo->inTransaction(), $pdo->exec("DELETE FROM $table"), $pdo->rollBack(), $pdo->inTransaction(), $pdo->query("SELECT COUNT(*) FROM $table")->fetchColumn()]);
    show('begun in SQL', fn() => [$pdo->exec('BEGIN'), $pdo->inTransaction(), $pdo->commit()]);
    show('no transaction', fn() => $pdo->commit());
    $pdo->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_WARNING);
    show('warning', fn() => [$pdo->query('SELECT absent'), $pdo->errorCode(), $pdo->errorInfo()]);
    $pdo->setAttribute(PDO::ATTR_ERRMODE, PDO::ERRMODE_EXCEPTION);
}
