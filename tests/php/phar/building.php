<?php
require __DIR__ . '/common.inc';

show('statics', fn() => [Phar::apiVersion(), Phar::canWrite(), Phar::canCompress(), Phar::canCompress(Phar::GZ), Phar::getSupportedCompression(), Phar::getSupportedSignatures(), Phar::running()]);
foreach (['a.phar', 'a.phar.tar', 'a.tar', 'a', 'a.zip', 'a.phar.gz', 'a.pharx', 'no/a.phar', '.phar', 'a.x'] as $name) {
    show("valid $name", fn() => [Phar::isValidPharFilename($name), Phar::isValidPharFilename($name, false)]);
}
show('bad name', fn() => new Phar('a.txt'));
show('no folder', fn() => new Phar('no/a.phar'));
show('data name', fn() => new PharData('a.phar'));
show('url', fn() => new Phar('glob://a.phar'));

$phar = new Phar('app.phar');
show('new', fn() => [count($phar), file_exists('app.phar'), $phar->getAlias(), $phar->getPath(), $phar->getSignature(), $phar->getVersion(), $phar->isWritable(), $phar->getModified(), $phar->getFlags(), $phar->getPathname(), $phar->valid()]);
show('new stub', fn() => $phar->getStub());
show('twice', fn() => $phar->__construct('app.phar'));
$phar['b.txt'] = 'bee';
$phar->addFromString('/src/a.php', '<?php return 1;');
$phar->addEmptyDir('empty/deep');
file_put_contents('outside.txt', str_repeat('outside ', 100));
chmod('outside.txt', 0600);
$phar->addFile('outside.txt');
$phar->addFile("$folder/outside.txt", 'copy/outside.txt');
$phar['stream'] = fopen('outside.txt', 'r');
show('filled', fn() => [count($phar), names(new Phar('app.phar')), $phar->getSignature()['hash_type'], $phar->getVersion(), $phar->isCompressed(), $phar->isFileFormat(Phar::PHAR), $phar->isFileFormat(Phar::TAR), $phar->getModified(), $phar->isWritable()]);
show('format', fn() => $phar->isFileFormat(9));
show('exists', fn() => array_map(fn($name) => isset($phar[$name]), ['b.txt', '/b.txt', 'src', 'empty', 'empty/deep', 'none', '.phar/stub.php', 'src/']));
foreach (['none', '.phar/stub.php', '.phar/alias.txt', '.phar/x', 'src', ''] as $name) {
    show("get $name", fn() => $phar[$name]->getPathname());
}
foreach (['.phar/stub.php', '.phar/alias.txt', '.phar/x', '', 'a//b', 'a*', "a\nb", 'src', 'empty/deep', 'back\\slash', 'a/./b', "\xff"] as $name) {
    show("set $name", function () use ($phar, $name) { $phar[$name] = 'x'; });
}
show('magic', fn() => $phar->addFromString('.phar/x', 'x'));
show('magic folder', fn() => $phar->addEmptyDir('.phar'));
show('no file', fn() => $phar->addFile('none'));
show('copy', fn() => [$phar->copy('b.txt', 'c.txt'), $phar['c.txt']->getContent()]);
show('copy none', fn() => $phar->copy('none', 'd'));
show('copy over', fn() => $phar->copy('b.txt', 'c.txt'));
show('copy magic', fn() => $phar->copy('b.txt', '.phar/x'));
show('delete', fn() => $phar->delete('c.txt'));
show('delete none', fn() => $phar->delete('c.txt'));
unset($phar['stream'], $phar['none'], $phar['src'], $phar['a/b']);

show('metadata', fn() => [$phar->hasMetadata(), $phar->getMetadata(), $phar->setMetadata(['k' => new stdClass]), $phar->hasMetadata(), $phar->getMetadata()]);
show('bad stub', fn() => $phar->setStub('<?php echo 1;'));
show('stub', fn() => [$phar->setStub('<?php echo 1; __halt_compiler(); rest'), $phar->getStub()]);
show('long index', fn() => Phar::createDefaultStub(str_repeat('x', 401)));
show('alias', fn() => [$phar->setAlias('app'), $phar->getAlias(), file_get_contents('phar://app/b.txt')]);
show('invalid alias', fn() => $phar->setAlias('a:b'));
show('taken alias', fn() => new Phar('other.phar')->setAlias('app'));
show('other alias', fn() => new Phar('app.phar', 0, 'different'));
foreach ([Phar::MD5, Phar::SHA1, Phar::SHA512, Phar::SHA256, 99] as $kind) {
    show("sign $kind", fn() => [$phar->setSignatureAlgorithm($kind), $phar->getSignature()['hash_type'], strlen($phar->getSignature()['hash'])]);
}

$file = $phar['outside.txt'];
show('file', fn() => [$file::class, $file->getFilename(), $file->getSize(), $file->getCompressedSize(), $file->getCRC32(), $file->isCRCChecked(), $file->isCompressed(), $file->getPharFlags(), decoct($file->getPerms()), decoct($phar['b.txt']->getPerms())]);
show('gz', fn() => [$file->compress(Phar::GZ), $file->isCompressed(Phar::GZ), $file->isCompressed(Phar::BZ2), $file->getCompressedSize(), strlen($file->getContent())]);
show('bz2', fn() => [$file->compress(Phar::BZ2), $file->isCompressed(Phar::BZ2), $file->getCompressedSize(), strlen($file->getContent())]);
show('bad compression', fn() => $file->compress(5));
show('bad question', fn() => $file->isCompressed(5));
show('chmod', fn() => [$file->chmod(0751), decoct($file->getPerms())]);
show('file metadata', fn() => [$file->setMetadata('note'), $file->getMetadata(), $phar['b.txt']->hasMetadata(), $phar['b.txt']->delMetadata()]);
foreach (['getContent' => [], 'getCRC32' => [], 'chmod' => [1], 'compress' => [Phar::GZ], 'decompress' => [], 'setMetadata' => [1], 'delMetadata' => []] as $method => $arguments) {
    show("folder $method", fn() => $phar['empty']->$method(...$arguments));
}
show('info', fn() => new PharFileInfo('b.txt'));
show('info none', fn() => new PharFileInfo("phar://$folder/app.phar/none"));
show('info twice', fn() => $file->__construct("phar://$folder/app.phar/b.txt"));
show('all', fn() => [$phar->compressFiles(Phar::GZ), $phar['b.txt']->isCompressed()]);
show('all bad', fn() => $phar->compressFiles(5));

$phar->startBuffering();
$phar['late'] = 'late';
show('buffering', fn() => [$phar->isBuffering(), str_contains(file_get_contents('app.phar'), 'late'), file_get_contents('phar://app/late')]);
$phar->stopBuffering();

copy('app.phar', 'again.phar');
file_put_contents('read.php', '<?php $p = new Phar("again.phar"); echo json_encode([$p->getAlias(), $p->getMetadata(), $p["outside.txt"]->getMetadata(), $p["outside.txt"]->isCRCChecked(), decoct($p["outside.txt"]->getPerms()), $p["late"]->getContent(), $p["b.txt"]->getContent(), count($p), get_debug_type($p->getMetadata(["allowed_classes" => false])["k"])]), "\n";');
run('read.php');
show('same alias', fn() => new Phar('again.phar'));

mkdir('tree/sub/none', 0777, true);
file_put_contents('tree/a.php', 'a');
file_put_contents('tree/sub/b.txt', 'b');
$built = new Phar('built.phar');
$sorted = function (array $map) { ksort($map); return $map; };
show('directory', fn() => $sorted($built->buildFromDirectory('tree')));
show('pattern', fn() => $built->buildFromDirectory("$folder/tree/", '/\.txt$/'));
show('no directory', fn() => $built->buildFromDirectory('none'));
show('iterator', fn() => $built->buildFromIterator(new ArrayIterator(['x/y' => 'tree/a.php', 'z' => fopen('tree/a.php', 'r')])));
show('base', fn() => $built->buildFromIterator(new ArrayIterator([new SplFileInfo('tree/sub/b.txt')]), 'tree/sub'));
show('base of names', fn() => $built->buildFromIterator(new ArrayIterator(["$folder/tree/sub/b.txt"]), $folder));
show('no base', fn() => $built->buildFromIterator(new ArrayIterator([new SplFileInfo('tree/a.php')])));
show('outside base', fn() => $built->buildFromIterator(new ArrayIterator([new SplFileInfo('tree/a.php')]), 'tree/sub'));
show('bad key', fn() => $built->buildFromIterator(new ArrayIterator(['tree/a.php'])));
show('bad value', fn() => $built->buildFromIterator(new ArrayIterator(['a' => 1])));
show('bad file', fn() => $built->buildFromIterator(new ArrayIterator(['a' => 'none'])));
show('built', fn() => names(new Phar('built.phar')));
show('unlink open', fn() => Phar::unlinkArchive('built.phar'));
unset($built);
show('unlink', fn() => [Phar::unlinkArchive('built.phar'), file_exists('built.phar')]);
show('unlink none', fn() => Phar::unlinkArchive('built.phar'));
show('uninitialized', fn() => new class extends Phar { function __construct() {} }->count());
show('uninitialized file', fn() => new class extends PharFileInfo { function __construct() {} }->getContent());
show('inner', fn() => names(new Phar("$folder/app.phar/copy")));
show('inner url', fn() => names(new Phar("phar://$folder/app.phar/copy")));
show('clone', fn() => count(clone $phar));
