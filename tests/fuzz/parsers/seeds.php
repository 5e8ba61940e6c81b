<?php
// Usage: seeds.php TARGET FOLDER DICTIONARY. Writes the first inputs of a target, and the words to insert in them.

function words(string $text): array { return preg_split('/\s+/', trim($text)); }

function archives(string $folder): Generator {
    foreach (['phar' => Phar::class, 'tar' => PharData::class, 'zip' => PharData::class] as $format => $class) {
        $archive = new $class($path = "$folder/new.$format");
        if ($format === 'phar') $archive->setStub('<?php __HALT_COMPILER();');
        $archive['a/b.txt'] = 'text, text, text';
        $archive['c'] = 'more';
        $archive->addEmptyDir('d');
        yield file_get_contents($path);
        $archive->setMetadata([1]);
        $archive['c']->setMetadata('m');
        $archive[str_repeat('long/', 25) . 'name'] = '';
        if ($format !== 'tar') $archive['a/b.txt']->compress(Phar::GZ);
        if ($format !== 'tar') $archive['c']->compress(Phar::BZ2);
        $archive->setSignatureAlgorithm(Phar::MD5);
        yield $bytes = file_get_contents($path);
        if ($format === 'tar') yield gzencode($bytes);
        if ($format === 'phar') yield substr_replace($bytes, "\0", strpos($bytes, "\r\n") + 14, 1); // Unsigned.
        unlink($path);
    }
}

function serialized_values(): array {
    $object = new stdClass;
    $object->self = $object;
    $object->list = [1.5, null, true, 'key' => -7];
    $object->list[] = &$object->list;
    $storage = new SplObjectStorage;
    $storage[$object] = 1;
    $stack = new SplStack;
    $stack[] = 'top';
    $heap = new SplMinHeap;
    $heap->insert(1);
    $queue = new SplPriorityQueue;
    $queue->insert('a', 1);
    $start = new DateTimeImmutable('2024-02-29 12:00 Europe/Oslo');
    $values = [$object, $storage, $stack, $heap, $queue, new ArrayObject([1]), new ArrayIterator([1]), $start,
        SplFixedArray::fromArray([1, 'a']), new DateTimeZone('+02:00'), new DateInterval('P1Y2DT3S'), gmp_init(99),
        new DatePeriod($start, new DateInterval('P1D'), 3), new ErrorException('a', previous: new Error('b')),
        RoundingMode::HalfEven, new BcMath\Number('1.50'), hash_init('md5'), hash_init('sha256'),
        new Random\Randomizer(new Random\Engine\Xoshiro256StarStar(1)), new Random\Engine\PcgOneseq128XslRr64(1)];
    $older = fn($each) => sprintf('C:%d:"%s":%d:{%s}', strlen($each::class), $each::class,
        strlen($text = $each->serialize()), $text);
    return [...array_map(serialize(...), $values), ...array_map($older, [$storage, $stack, new ArrayObject([$object])])];
}

[, $target, $folder, $dictionary] = $argv;
$root = dirname(__DIR__, 3);
$form = "--b\r\nContent-Disposition: form-data; name=\"a[x][]\"\r\n\r\nvalue\r\n--b\r\nContent-Disposition: form-data; " .
    "name=f; filename=\"c:\\\\a.txt\"\r\nContent-Type: text/plain\r\n\r\ncontent\r\n--b--\r\n";

[$seeds, $words] = match ($target) {
    'cache' => [["\0\4\10\14\1\5\11\15", "\0\2x\310\1\4\3\40\5"], words('aeim')],
    'date' => [
        ['2024-02-29T23:59:60.5+01:00', 'last day of february next year noon', '@-86400.25', '2024W101', '12/22/78 4pm EST',
            'monday this week +3 weekdays ago Europe/Oslo', "29 Feb 24 1:02:03.5 pm +0100\nj M y g:i:s.u a O", "12x 5\n!z?*+|"],
        words('first third last next this ago of day weekday week fortnight month year hour min sec msec usec noon back
            front tomorrow midnight sat sept XII am p.m. UTC GMT+ America/New_York 2147483648 9223372036854775807'),
    ],
    'format' => [
        ["\0%'x-10.3s %2\$+05d %.*e %5\$.53f %b%%\nab", "\1%d %5s %[^a-c]%n %*x %f\n12 ab xyz a 1.5", "\2nA3x2X@9eh*\nabcd",
            "\3nfirst/a3b/@1/X/C*rest/H2\nabcdefgh", "\4D, d M Y \\o\\f o-W e\n1700000000", "\5%c %G-%V %s\n-1", "\6%R%y %a %F\n3 days"],
        words('% $ * 2147483647 4294967296 9223372036854775807 -9223372036854775808'),
    ],
    'ini' => [
        array_map(fn($mode) => "{$mode}[s]\na = on ; c\nb[k] = \"x\${HOME:-y}\\\"\" 'z'\nc[] = E_ALL & ~(1 | 2)\nd = 1.5", ["\4", "\5", "\6"]),
        words('${ :- } [] null none yes PHP_VERSION 9223372036854775808'),
    ],
    'interval' => [['P1Y2M3W4DT5H6M7S', 'P0001-02-03T04:05:06', 'R4/2012-07-01T00:00:00Z/P7D', '20070301T130000Z/20080511T153000Z'],
        words('2147483648 9223372036854775807')],
    'json' => [["\0" . '{"a":[1,-2.5e3,true,null],"":{"b":"\ud83d\ude00\né"}}', "\7[123456789012345678901234567890,\"\xff\"]"],
        words('\u0000 \udc00 false 1e999 -0 9223372036854775808')],
    'multipart' => [["\xffmultipart/form-data; boundary=b\n$form", "\2boundary=\"b\"\n$form"],
        words('MAX_FILE_SIZE filename= name= Content-Type: --b')],
    'phar' => [archives($folder), words('.phar/stub.php .phar/alias.txt .phar/signature.bin .phar/.metadata/ ../ GBMB ustar')],
    'query' => [['a[b][]=1&a[b][5]=%41+b&c.d e=;x', 'a=1; b[c]=%zz; __Host-a=2', 'http://u:p@[::1]:80/a?b#c'],
        words('[] [9223372036854775807] %00 %5B')],
    'source' => [
        array_map(file_get_contents(...), glob("$root/{examples,tests/golden,tests/golden/*,tests/php,tests/php/*}/*.php", GLOB_BRACE)),
        words('<?php ?> <?= abstract array as break case catch class clone const continue declare default do echo else
            empty enum eval exit extends final finally fn for foreach function global goto if implements include instanceof
            insteadof interface isset list match namespace new print private protected(set) readonly return static switch
            throw trait try unset use while yield from get set self parent $this $GLOBALS __halt_compiler(); __CLASS__
            null true int never mixed ?-> ??= ... (...) |> <=> ** => :: #[ <<<A ${ {$ (int) (void) PHP_INT_MIN'),
    ],
    'unserialize' => [serialized_values(), words('R:1; r:1; R:2; r:2; N; b:1; i:-1; i:9223372036854775807; d:NAN; s:0:""; S:1:"\41"; a:0:{} O:8:"stdClass":0:{}')],
    default => throw new ValueError("There is no target \"$target\""),
};

foreach ($seeds as $seed) file_put_contents("$folder/" . sha1($seed), $seed);
file_put_contents($dictionary, array_map(fn($word) => '"' . addcslashes($word, '"\\') . "\"\n", $words));
