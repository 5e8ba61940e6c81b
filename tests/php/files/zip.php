<?php
function show(string $label, Closure $step): void {
    try {
        echo "$label: " . json_encode($step()), "\n";
    } catch (Throwable $error) {
        echo "$label: ", $error::class, ' ', $error->getMessage(), "\n";
    }
}
function files(string $folder): array {
    $all = iterator_to_array(new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder, FilesystemIterator::SKIP_DOTS),
        RecursiveIteratorIterator::CHILD_FIRST));
    krsort($all);
    return array_keys($all);
}
set_error_handler(fn($level, $message) => str_contains($message, 'deprecated since') || print("$message\n"));
mkdir($home = sys_get_temp_dir() . '/zip-' . getmypid());
chdir($home);
mkdir('in');
file_put_contents('in/a.txt', 'alpha');
file_put_contents('in/b.log', 'beta');

$zip = new ZipArchive;
print_r($zip);
show('closed', fn() => $zip->close());
show('write', fn() => $zip->numFiles = 1);
show('missing', fn() => [$zip->open('none.zip'), $zip->open('in/a.txt'), $zip->open('in/a.txt', ZipArchive::CREATE | ZipArchive::EXCL)]);
show('build', fn() => [$zip->open('a.zip', ZipArchive::CREATE), $zip->addFromString('long', str_repeat('abc', 20000)), $zip->addEmptyDir('d'),
    $zip->addEmptyDir('d/'), $zip->getStatusString(), $zip->addFile('in/a.txt', 'żółw', 1, 3), $zip->addFile('none'),
    $zip->addFromString('../../out', 'x'), $zip->addFromString('/root/./y', 'y'), $zip->addFromString('secret', 'hidden'), $zip->lastId,
    $zip->addFromString('long', '', 0), $zip->setEncryptionName('secret', ZipArchive::EM_AES_256, 'key'),
    $zip->addGlob('in/*.txt', 0, ['remove_path' => 'in', 'add_path' => 'g/']), $zip->addPattern('/log$/', 'in', ['remove_all_path' => true]),
    $zip->setArchiveComment('all'), $zip->setCommentIndex(0, 'one'), $zip->setMtimeName('long', 1700000000),
    $zip->setCompressionName('żółw', ZipArchive::CM_STORE), $zip->setExternalAttributesName('b.log', ZipArchive::OPSYS_UNIX, 0100755 << 16),
    count($zip), basename($zip->filename)]);
$zip->registerProgressCallback(0.1, function (float $share) use (&$latest) { $latest = $share; });
var_dump($zip->close(), $latest);

$zip->open('a.zip');
show('names', fn() => array_map($zip->getNameIndex(...), range(0, $zip->numFiles)));
show('stat', fn() => [array_diff_key($zip->statName('LONG', ZipArchive::FL_NOCASE), ['comp_size' => 0]), $zip->statIndex(99),
    $zip->locateName('a.txt', ZipArchive::FL_NODIR), $zip->locateName('none'), $zip->comment, $zip->getCommentName('long'),
    $zip->getExternalAttributesName('b.log', $system, $attributes), $system, $attributes]);
show('read', fn() => [strlen($zip->getFromName('long')), $zip->getFromIndex(0, 4), $zip->getFromName('żółw'), $zip->getFromName('d/'),
    $zip->getFromName('secret'), $zip->getStatusString(), $zip->setPassword('key'), $zip->getFromName('secret')]);
show('empty name', fn() => $zip->statName(''));
show('option', fn() => $zip->addGlob('*', 0, ['add_path' => 3]));
show('extract', fn() => [$zip->extractTo('x/y'), files('x'), filemtime('x/y/long'), $zip->extractTo('z', ['żółw', 'none']), files('z')]);
$stream = $zip->getStream('żółw');
show('stream', fn() => [stream_get_meta_data($stream), fseek($stream, 1), fread($stream, 9), feof($stream)]);
$stream = $zip->getStreamIndex(0);
show('stream outlives', fn() => [$zip->close(), fread($stream, 3), $zip->open('a.zip')]);
show('change', fn() => [$zip->renameName('b.log', 'c.log'), $zip->deleteName('secret'), $zip->deleteIndex(1), $zip->unchangeIndex(1),
    $zip->replaceFile('in/b.log', 2), $zip->close()]);
show('wrapper', fn() => [file_get_contents('zip://a.zip#żółw'), file_get_contents('zip://a.zip#c.log'), fopen('zip://a.zip#secret', 'r')]);

$directory = zip_open('a.zip');
$entry = zip_read($directory);
show('functions', fn() => [zip_entry_name($entry), zip_entry_filesize($entry), zip_entry_compressionmethod($entry),
    zip_entry_open($directory, $entry), zip_entry_read($entry, 5), zip_entry_close($entry), zip_close($directory)]);

$zip->open('b.zip', ZipArchive::CREATE);
$zip->addFromString('a', 'b');
$zip->registerCancelCallback(fn() => 1);
show('cancelled', fn() => [$zip->close(), $zip->status, file_exists('b.zip')]);
$zip->open('b.zip', ZipArchive::CREATE);
$zip->addFile('in/a.txt');
$zip->addFile('in/b.log', flags: ZipArchive::FL_OPEN_FILE_NOW);
unlink('in/b.log');
chdir('in');
$zip = null;
chdir($home);
show('written when freed', fn() => [file_get_contents('zip://b.zip#in/a.txt'), file_get_contents('zip://b.zip#in/b.log')]);

$zip = new ZipArchive;
$zip->open('c.zip', ZipArchive::CREATE);
$zip->addFromString('a', 'sound');
$zip->close();
file_put_contents('c.zip', str_replace('sound', 'wrong', file_get_contents('c.zip')));
// PHP says that it has extracted the entry.
show('damaged', fn() => [$zip->open('c.zip'), $zip->extractTo('w')]);

foreach (files($home) as $path) is_dir($path) ? rmdir($path) : unlink($path);
rmdir($home);
