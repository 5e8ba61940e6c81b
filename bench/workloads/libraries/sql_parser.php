<?php
// Parses generated SQL with phpMyAdmin's parser, builds it again, and formats some of it.
// Needs: php-phpmyadmin-sql-parser

use PhpMyAdmin\SqlParser\Parser;
use PhpMyAdmin\SqlParser\Utils\{Formatter, Query};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'PhpMyAdmin/SqlParser/autoload.php';

const STATEMENTS = 1600;
const TABLES = ['orders', 'customers', '`order lines`', 'shop.products', 'payments'];
const COLUMNS = ['id', 'name', 'total', 'created_at', '`state`', 'customer_id', 'price'];

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function several(callable $make, int $most, string $separator = ', '): string
{
    return implode($separator, array_map($make, range(1, mt_rand(1, $most))));
}

function literal(): string
{
    return pick([(string) mt_rand(0, 9999), mt_rand(1, 999) . '.5', "'open'", "'it''s late'", 'NULL', 'TRUE', 'NOW()']);
}

function condition(int $depth): string
{
    return several(fn() => 't.' . pick(COLUMNS) . match (mt_rand(0, $depth > 0 ? 5 : 4)) {
        0, 1 => pick([' = ', ' <> ', ' >= ']) . literal(),
        2 => ' BETWEEN 1 AND ' . mt_rand(2, 500),
        3 => " LIKE '%gift%'",
        4 => ' IN (' . several(literal(...), 5) . ')',
        5 => ' IN (' . select($depth - 1) . ')',
    }, 3, pick([' AND ', ' OR ']));
}

function select(int $depth): string
{
    return 'SELECT ' . several(fn($n) => pick(['t.' . pick(COLUMNS), 'COUNT(*)', 'SUM(t.price * 2)', 'CASE WHEN total > 9 THEN 1 ELSE 0 END']) . " AS c$n", 5)
        . "\nFROM " . pick(TABLES) . ' t' . (mt_rand(0, 1) ? ' LEFT JOIN ' . pick(TABLES) . ' u ON u.id = t.customer_id' : '')
        . "\nWHERE " . condition($depth) . pick(['', ' GROUP BY t.name', ' ORDER BY c1 DESC, t.id LIMIT 10, 20']);
}

function statement(): string
{
    return match (mt_rand(0, 7)) {
        0, 1, 2, 3 => select(1),
        4 => 'INSERT INTO ' . pick(TABLES) . ' (id, name, total) VALUES ' . several(fn($n) => "($n, " . literal() . ', ' . literal() . ')', 6),
        5 => 'UPDATE ' . pick(TABLES) . ' t SET ' . several(fn() => pick(COLUMNS) . ' = ' . literal(), 4) . ' WHERE ' . condition(0),
        6 => '/* nightly */ DELETE FROM ' . pick(TABLES) . ' WHERE ' . condition(0) . ' LIMIT 100',
        7 => 'CREATE TABLE IF NOT EXISTS ' . pick(TABLES) . ' (id INT UNSIGNED NOT NULL AUTO_INCREMENT, '
            . several(fn($n) => "field$n " . pick(["VARCHAR(80) DEFAULT ''", 'DECIMAL(10,2) NOT NULL', "ENUM('a','b')", 'DATETIME']), 8)
            . ', PRIMARY KEY (id)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4',
    };
}

mt_srand(30);
$digest = hash_init('md5');
$errors = 0;
for ($n = 0; $n < STATEMENTS; $n++) {
    $sql = statement();
    $parser = new Parser($sql);
    $errors += count($parser->errors);
    foreach ($parser->statements as $statement) {
        hash_update($digest, $statement->build() . json_encode([Query::getFlags($statement), Query::getTables($statement)]));
    }
    if ($n % 4 === 0) {
        hash_update($digest, Formatter::format($sql, ['type' => 'html']));
    }
}
printf("%d errors %s\n", $errors, hash_final($digest));
