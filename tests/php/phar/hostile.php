<?php
// Damaged archives are refused or read, and nothing is extracted outside the folder. There is no reference for this.
const READ_ONLY = true;
require __DIR__ . '/common.inc';

function phar_of(array $files): string {
    $manifest = pack('VnVVV', count($files), 0x1110, 0x10000, 0, 0);
    $contents = '';
    foreach ($files as $name => $content) {
        $contents .= $packed = gzdeflate($content);
        $manifest .= pack('Va*VVVVVV', strlen($name), $name, strlen($content), 0, strlen($packed), crc32($content), 0x11a4, 0);
    }
    return "<?php __HALT_COMPILER(); ?>\n" . pack('V', strlen($manifest)) . $manifest . $contents;
}
$signed = fn($bytes) => $bytes . sha1($bytes, true) . pack('V', Phar::SHA1) . 'GBMB';

file_put_contents('up.phar', $signed(phar_of(['../../a' => 'a', "$folder/b" => 'b', 'x/../../../c' => 'c'])));
new Phar('up.phar')->extractTo('out/in');
echo implode(' ', scandir('out')), ' | ', file_get_contents('out/in/a'), file_get_contents("out/in$folder/b"), file_get_contents('out/in/c'), "\n";

mkdir('links');
symlink('../../..', 'links/up');
symlink('self', 'links/self');
symlink(str_repeat('n', 120), 'links/near');
file_put_contents('links/' . str_repeat('n', 120), 'far');
exec('tar -cf links.tar links && tar -rf links.tar --transform "s,.*,links/up/escaped," up.phar');
show('link', fn() => file_get_contents('phar://links.tar/links/near'));
show('circle', fn() => @file_get_contents('phar://links.tar/links/self'));
show('through a link', fn() => [new PharData('links.tar')->extractTo('out/links', 'links/up/escaped'), is_link('out/links/links/up')]);

$samples = ['phar' => phar_of(['a' => str_repeat('a', 50), 'b/c' => 'c'])];
foreach (['tar', 'zip'] as $format) {
    $data = new PharData("sample.$format");
    $data['b/c'] = str_repeat('c', 50);
    $data['b/c']->setMetadata(1);
    if ($format == 'zip') $data->compressFiles(Phar::GZ);
    $samples[$format] = file_get_contents("sample.$format");
}
mt_srand(1);
foreach ($samples as $format => $sample) {
    $outcomes = [];
    for ($round = 0; $round < ($argv[1] ?? 150); $round++) {
        $bytes = $round % 5 ? $sample : substr($sample, 0, mt_rand(1, strlen($sample)));
        $bytes[mt_rand(0, strlen($bytes) - 1)] = chr(mt_rand(0, 1) ? 255 : mt_rand(0, 255));
        file_put_contents($name = "$round.$format", $format == 'phar' ? $signed($bytes) : $bytes);
        try {
            foreach (new RecursiveIteratorIterator($format == 'phar' ? new Phar($name) : new PharData($name)) as $file) $file->getContent();
            $outcomes['read'] = true;
        } catch (UnexpectedValueException | BadMethodCallException) {
            $outcomes['refused'] = true;
        }
    }
    ksort($outcomes);
    echo "$format: ", implode(', ', array_keys($outcomes)), "\n";
}
