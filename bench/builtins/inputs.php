<?php
// The inputs that the cases name. Each comes in eight variants, which a case takes in turn, so that no call is constant.

final class Order
{
    public function __construct(public int $id, public string $customer, public float $total, public array $tags) {}

    public function label(): string
    {
        return $this->customer;
    }
}

function word(): string
{
    $syllables = ['ta', 'ren', 'mi', 'the', 'or', 'ex', 'pla', 'ion', 'us', 'con', 'ly', 'Da', 'ser', 'vo', 'ing', 'qu'];
    for ($word = '', $count = mt_rand(1, 4); $count > 0; $count--) {
        $word .= $syllables[mt_rand(0, 15)];
    }
    return $word;
}

function several(int $count, callable $make): array
{
    for ($items = []; $count > 0; $count--) {
        $items[] = $make();
    }
    return $items;
}

function sentence(): string
{
    return ucfirst(implode(' ', several(mt_rand(6, 10), word(...)))) . ', ' . word() . ' ' . mt_rand(1, 9999) . '.';
}

function markup(): string
{
    return '<p class="' . word() . '">' . sentence() . ' <b>' . word() . '</b> &amp; ' . sentence() . "</p>\n";
}

function accented(): string
{
    return strtr(sentence(), ['e' => 'é', 'u' => 'ü', 'qu' => '東京']);
}

function map(int $size, callable $make): array
{
    for ($map = []; count($map) < $size;) {
        $map[word() . '_' . word()] = $make();
    }
    return $map;
}

function record(): array
{
    return ['id' => mt_rand(1, 99999), 'name' => word(), 'title' => sentence(), 'price' => mt_rand(1, 99999) / 100.0,
        'active' => mt_rand(0, 1) === 1, 'tags' => several(3, word(...))];
}

function file_with(string $folder, string $content): string
{
    $path = "$folder/" . crc32($content) . '.txt';
    file_put_contents($path, $content);
    return $path;
}

/** The variants of an input, the same in every run. Files go into `$folder`. */
function variants(string $name, string $folder): array
{
    $number = fn() => mt_rand(1, 99999);
    $text = fn() => implode("\n", several(150, sentence(...)));
    $order = fn() => new Order($number(), word(), $number() / 100, several(2, word(...)));
    mt_srand(crc32($name));
    return several(8, match (rtrim($name, '2')) {
        'int' => $number,
        'float' => fn() => $number() / 97.0,
        'digits' => fn() => (string) $number(),
        'hex' => fn() => dechex($number()),
        'mixed' => fn() => [$number(), word(), null, [1], 1.5, $order(), true][mt_rand(0, 6)],
        'word' => word(...),
        'line' => sentence(...),
        'padded' => fn() => '  ' . sentence() . " \n",
        'tag' => markup(...),
        'utf8' => accented(...),
        'text' => $text,
        'html' => fn() => implode(several(60, markup(...))),
        'utf8Text' => fn() => implode("\n", several(150, accented(...))),
        'base' => fn() => base64_encode(sentence()),
        'baseText' => fn() => base64_encode($text()),
        'path' => fn() => '/srv/' . implode('/', several(3, word(...))) . '.php',
        'longPath' => fn() => '/srv/' . implode('/', several(30, word(...))) . '.tar.gz',
        'url' => fn() => 'https://example.org/' . word() . '?page=' . $number(),
        'longUrl' => fn() => 'https://me:secret@example.org:8080/' . word() . '?' . http_build_query(map(30, word(...))) . '#top',
        'version' => fn() => mt_rand(1, 9) . '.' . mt_rand(0, 20) . '.' . mt_rand(0, 30),
        'date' => fn() => gmdate('Y-m-d H:i:s', mt_rand()),
        'words' => fn() => several(6, word(...)),
        'manyWords' => fn() => several(1000, word(...)),
        'ints' => fn() => several(6, $number),
        'manyInts' => fn() => several(1000, $number),
        'map' => fn() => map(6, word(...)),
        'bigMap' => fn() => map(1000, word(...)),
        'record' => record(...),
        'records' => fn() => several(100, record(...)),
        'json' => fn() => json_encode(record()),
        'bigJson' => fn() => json_encode(several(100, record(...))),
        'serial' => fn() => serialize(record()),
        'bigSerial' => fn() => serialize(several(100, record(...))),
        'object' => $order,
        'bigObject' => fn() => (object) map(100, word(...)),
        'function' => fn() => ['strlen', 'mb_substr', 'word', 'no_such_function'][mt_rand(0, 3)],
        'class' => fn() => ['Order', 'ArrayObject', 'Exception', 'No\\Such\\Thing'][mt_rand(0, 3)],
        'constant' => fn() => ['PHP_EOL', 'E_ALL', 'NO_SUCH_CONSTANT'][mt_rand(0, 2)],
        'setting' => fn() => ['precision', 'default_charset', 'no.such.setting'][mt_rand(0, 2)],
        'extension' => fn() => ['json', 'mbstring', 'no_such_extension'][mt_rand(0, 2)],
        'file' => fn() => file_with($folder, sentence()),
        'bigFile' => fn() => file_with($folder, str_repeat($text(), 8)),
        'scratch' => fn() => "$folder/scratch" . $number(),
        'stream' => fn() => fopen(file_with($folder, $text()), 'r'),
        'sink' => fn() => fopen('php://memory', 'w'),
    });
}

// What some cases call.

function arguments(): array
{
    return func_get_args();
}

function backtrace_at(int $depth): int
{
    return $depth > 0 ? backtrace_at($depth - 1) : count(debug_backtrace());
}

function fresh_name(): string
{
    static $count = 0;
    return 'name_' . $count++;
}
