<?php
require __DIR__ . '/common.inc';

$phar = new Phar('s.phar');
$phar['dir/a.txt'] = "one\ntwo\n";
$phar['dir/sub/b.txt'] = 'b';
$phar['dir-x'] = 'x';
$phar['Z'] = '';
$root = "phar://$folder/s.phar";

$file = fopen("$root/dir/a.txt", 'r');
show('meta', fn() => stream_get_meta_data($file));
show('read', fn() => [fgets($file), ftell($file), feof($file), fread($file, 100), feof($file), fseek($file, -2, SEEK_END), fgetc($file), fseek($file, 100), fstat($file)['size']]);
fclose($file);
show('exact', fn() => [fread($file = fopen("$root/dir-x", 'r'), 1), feof($file)]);
show('stat', fn() => array_diff_key(array_slice(stat("$root/dir/a.txt"), 13), ['ino' => 0, 'atime' => 0, 'mtime' => 0, 'ctime' => 0]));
foreach (['', '/', '/dir', '/dir/', '/dir/sub/../a.txt', '//dir/./a.txt', '/../dir', '/di', '/dir/a.txt/'] as $path) {
    show("kind $path", fn() => [file_exists($root . $path), is_dir($root . $path), is_file($root . $path), decoct((int) @fileperms($root . $path))]);
}
show('folder time', fn() => copy('s.phar', 'read.phar') && filemtime('phar://read.phar/dir') > 0);
show('relative', fn() => [file_get_contents('phar://s.phar/dir-x'), file_get_contents('phar://./s.phar/dir-x'), realpath("$root/dir-x"), glob("$root/*")]);
foreach (["$root/none", "$root/dir", "phar://none.phar/a", 'phar://none', 'phar://'] as $url) {
    show("open $url", fn() => file_get_contents($url));
    show("list $url", fn() => scandir($url));
}
show('root', fn() => scandir("$root/"));
show('bare root', fn() => scandir($root));
show('list a file', fn() => opendir("$root/dir-x"));
show('append', fn() => fopen("$root/dir-x", 'a'));
show('put', fn() => [file_put_contents("$root/new/c.txt", 'sea'), $phar['new/c.txt']->getContent(), str_contains(file_get_contents('s.phar'), 'sea')]);
show('update', function () use ($root) {
    $file = fopen("$root/new/c.txt", 'r+');
    fwrite($file, 'p');
    fclose($file);
    return file_get_contents("$root/new/c.txt");
});
show('context', fn() => [file_put_contents("$root/packed", 'p', 0, stream_context_create(['phar' => ['compress' => Phar::GZ, 'metadata' => 5]])), $phar['packed']->getMetadata()]);
show('create', fn() => [file_put_contents("phar://$folder/made.phar/a", 'a'), file_exists('made.phar')]);
show('mkdir', fn() => [mkdir("$root/made"), is_dir("$root/made"), mkdir("$root/made"), mkdir("$root/dir-x"), rmdir("$root/made"), rmdir("$root/made"), rmdir("$root/dir")]);
show('rename', fn() => [rename("$root/dir-x", "$root/y"), rename("$root/dir", "$root/moved"), rename("$root/none", "$root/z"), rename("$root/y", "phar://$folder/made.phar/y"), scandir($root), scandir("$root/moved")]);
show('unlink', fn() => [unlink("$root/y"), unlink("$root/y"), file_exists("$root/y")]);
show('touch', fn() => touch("$root/Z"));

// Running.
mkdir('shared');
file_put_contents('shared/m.txt', 'mounted');
file_put_contents('cwd.php', '<?php echo "outside\n";');
$app = new Phar('app.phar');
$app['bin/main.php'] = <<<'PHP'
<?php
echo json_encode([__FILE__, __DIR__, Phar::running(), Phar::running(false), $argv[1] ?? null], JSON_UNESCAPED_SLASHES), "\n";
require __DIR__ . '/../lib/a.php';
require_once 'phar://app/lib/a.php';
require_once 'lib/a.php';
require 'near.php';
require './near.php';
require '../lib/b.php';
require 'cwd.php';
var_dump(@file_get_contents('near.php'), file_exists('near.php')); echo stream_resolve_include_path('lib/a.php'), "\n";
Phar::interceptFileFuncs();
var_dump(file_get_contents('lib/a.php'), @file_get_contents('near.php'), @file_get_contents('./near.php'), @file_get_contents('near.php', true), file_exists('near.php'), file_exists('./near.php'), is_file('lib/a.php'), is_dir('lib'), filesize('lib/a.php'), file_exists('cwd.php'), file_get_contents('cwd.php'), fgets(fopen('lib/a.php', 'r')), readdir(opendir('lib')), is_readable('lib/a.php'));
Phar::mount('config', dirname(Phar::running(false)) . '/shared');
Phar::mount('one.txt', dirname(Phar::running(false)) . '/shared/m.txt');
var_dump(file_get_contents('phar://app/config/m.txt'), file_get_contents('phar://app/one.txt'), is_dir('phar://app/config'));
echo implode("\n", get_included_files()), "\n";
var_dump(ini_set('phar.readonly', '0'), file_put_contents('phar://app/x', ''), unlink('phar://app/lib/a.php'), mkdir('phar://app/d'), is_writable('phar://app/lib/a.php'), is_writable('phar://app/lib'));
$self = new Phar(Phar::running(false));
foreach (['offsetSet' => ['a', 'b'], 'addFromString' => ['a', 'b'], 'addEmptyDir' => ['a'], 'offsetUnset' => ['a'], 'delete' => ['a'], 'setStub' => ['a'], 'setDefaultStub' => [], 'setAlias' => ['a'], 'setMetadata' => [1], 'delMetadata' => [], 'copy' => ['a', 'b'], 'compressFiles' => [Phar::GZ], 'decompressFiles' => [], 'compress' => [Phar::GZ], 'decompress' => [], 'convertToExecutable' => [], 'setSignatureAlgorithm' => [Phar::MD5], 'stopBuffering' => [], 'buildFromDirectory' => ['.'], 'buildFromIterator' => [new EmptyIterator], '' => []] as $method => $arguments) {
    try { $method ? $self->$method(...$arguments) : new Phar('new.phar'); } catch (Exception $e) { echo "$method: ", $e::class, ': ', $e->getMessage(), "\n"; }
}
foreach (['chmod' => [1], 'compress' => [Phar::GZ], 'setMetadata' => [1], 'delMetadata' => []] as $method => $arguments) {
    try { $self['lib/a.php']->$method(...$arguments); } catch (Exception $e) { echo "$method: ", $e::class, ': ', $e->getMessage(), "\n"; }
}
exit(3);
PHP;
$app['bin/near.php'] = '<?php echo __FILE__, "\n";';
$app['lib/a.php'] = $app['lib/b.php'] = '<?php echo __FILE__, "\n";';
$app->compressFiles(Phar::GZ);
$app->setStub("#!/usr/bin/env php\n<?php Phar::mapPhar('app'); require 'phar://app/bin/main.php'; __HALT_COMPILER();");
run('app.phar word');

$own = new Phar('own.phar');
$own['bin/main.php'] = '<?php require __DIR__ . "/../lib/a.php";';
$own['lib/a.php'] = '<?php require "beside_main.php";';
$own['bin/beside_main.php'] = '<?php echo __FILE__, "\n";';
$own->setAlias('own');
$own->setStub('<?php var_dump(file_exists("phar://own/lib/a.php")); require "phar://" . __FILE__ . "/bin/main.php"; __HALT_COMPILER();');
run('own.phar');

$plain = new Phar('plain.phar');
$plain['index.php'] = '<?php echo __FILE__, "\n";';
run('plain.phar');
copy('plain.phar', 'renamed');
run('renamed');
symlink('plain.phar', 'link');
run('link');
show('include', fn() => include "phar://$folder/plain.phar/index.php");
show('load', fn() => [Phar::loadPhar('renamed', 'loaded'), file_exists('phar://loaded/index.php')]);
show('load none', fn() => Phar::loadPhar('none.phar'));
file_put_contents('map.php', '<?php Phar::mapPhar();');
show('map', fn() => require 'map.php');
show('mount outside', fn() => Phar::mount('a', 'b'));
show('mung', fn() => Phar::mungServer([]));

// Damage.
$small = new Phar('small.phar');
$small['a'] = 'content';
$small->setStub('<?php __HALT_COMPILER();');
$bytes = file_get_contents('small.phar');
$unsigned = substr_replace(substr($bytes, 0, -40), "\0\0\0\0", 39, 4);
$cases = ['changed' => str_replace('content', 'CONTENT', $bytes), 'cut' => substr($bytes, 0, -3), 'short' => substr($bytes, 0, 50), 'no manifest' => substr($bytes, 0, 30), 'text' => str_repeat('text ', 20), 'tiny' => 'x', 'unsigned' => $unsigned, 'count' => substr_replace($bytes, "\xff\xff\xff\0", 33, 4), 'huge' => substr_replace($bytes, "\xff\xff\xff\x7f", 29, 4), 'kind' => substr_replace($bytes, "\x09", -8, 1)];
foreach ($cases as $name => $damaged) {
    file_put_contents("$name.phar", $damaged);
    show($name, fn() => new Phar("$name.phar"));
}
show('damaged stream', fn() => file_get_contents('phar://changed.phar/a'));
file_put_contents('crc.phar', str_replace('content', 'CONTENT', $unsigned));
run('-d phar.require_hash=0 -r \'echo file_get_contents("phar://unsigned.phar/a"), file_get_contents("phar://crc.phar/a");\'');
