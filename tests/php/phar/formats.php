<?php
require __DIR__ . '/common.inc';

$long = str_repeat('folder/', 18) . 'name.txt';
file_put_contents('list.php', '<?php $p = new PharData($argv[1]); foreach (new RecursiveIteratorIterator($p) as $f) echo strlen($f->getPathname()) - strlen($p->getPath()), " ", $f->getFilename(), " ", decoct($f->getPerms()), " ", $f->getContent(), " ", json_encode($f->getMetadata()), "\n"; echo json_encode([count($p), $p->getMetadata(), $p->isCompressed(), $p->getSignature()["hash_type"] ?? null]), "\n";');
foreach (['tar', 'zip'] as $format) {
    $data = new PharData("data.$format");
    $data['a.txt'] = 'alpha';
    $data[$long] = 'long';
    $data['empty'] = '';
    $data['a.txt']->chmod(0755);
    $data['a.txt']->setMetadata([1]);
    $data->setMetadata('whole');
    show($format, fn() => [count($data), $data->isFileFormat(Phar::TAR), $data->isFileFormat(Phar::ZIP), $data->getSignature(), $data->getStub(), $data->getAlias(), $data->getVersion()]);
    show('stub', fn() => $data->setStub('<?php __HALT_COMPILER();'));
    show('default stub', fn() => $data->setDefaultStub());
    show('alias', fn() => $data->setAlias('x'));
    show('files', fn() => $data->compressFiles(Phar::GZ));
    show('file', fn() => $data['a.txt']->compress(Phar::BZ2));
    run("list.php data.$format");
    show('gz', fn() => $data->compress(Phar::GZ)->getPath());
    show('again', fn() => $data->compress(Phar::GZ)->getPath());
    show('bz2', fn() => $data->compress(Phar::BZ2, 'tbz')->getPath());
    show('unknown', fn() => $data->compress(5));
    show('decompress', fn() => $data->decompress());
    show('executable', fn() => $data->convertToExecutable()->getPath());
    show('as phar', fn() => $data->convertToExecutable(Phar::PHAR, Phar::NONE, "$format.phar")->getPath());
    show('bad extension', fn() => $data->convertToExecutable(Phar::PHAR, Phar::NONE, 'x'));
    show('bad data extension', fn() => $data->convertToData(Phar::TAR, Phar::NONE, 'phar.x'));
    show('data as phar', fn() => $data->convertToData(Phar::PHAR));
    show('bad format', fn() => $data->convertToData(9));
    show('bad executable format', fn() => $data->convertToExecutable(9));
    show('zip gz', fn() => $data->convertToData(Phar::ZIP, Phar::GZ));
    $data->setSignatureAlgorithm(Phar::SHA1);
    run("list.php data.$format");
    show('not executable', fn() => new Phar("data.$format"));
}
run('list.php data.tar.gz');
run('list.php data.tbz');
show('too long', function () { new PharData('long.tar')->addFromString(str_repeat('x', 101), ''); });
show('chosen format', fn() => new PharData('chosen.dat', 0, null, Phar::ZIP)->isFileFormat(Phar::ZIP));
echo shell_exec('tar -tf data.tar.gz | grep -v "^.phar" | sort');

// What other programs write.
mkdir('tree/sub', 0777, true);
file_put_contents('tree/sub/' . 'n', 'n');
file_put_contents('tree/a', 'a');
symlink('a', 'tree/link');
exec('tar --format=gnu --sort=name -czf gnu.tgz tree; tar --format=pax -cf pax.tar tree/a');
show('gnu', fn() => [names(new PharData('gnu.tgz'))]);
show('pax', fn() => names(new PharData('pax.tar')));

$data = new PharData('data.tar');
show('extract', fn() => [$data->extractTo('out/deep'), scandir('out/deep'), file_get_contents("out/deep/$long"), decoct(fileperms('out/deep/a.txt') & 0700)]);
show('extract again', fn() => $data->extractTo('out/deep', 'a.txt'));
show('overwrite', fn() => $data->extractTo('out/deep', null, true));
show('some', fn() => [$data->extractTo('some', ['a.txt', 'folder/']), scandir('some')]);
show('missing', fn() => $data->extractTo('some', 'none'));
show('no name', fn() => $data->extractTo('some', [1]));
show('no names', fn() => $data->extractTo('some', []));
show('no folder', fn() => $data->extractTo(''));
show('into a file', fn() => $data->extractTo('data.tar'));
exec('tar -P --transform "s,^tree,../..," -cf up.tar tree/a');
show('upwards', fn() => [new PharData('up.tar')->extractTo('up/one/two'), scandir('up'), scandir('up/one/two')]);

$phar = new Phar('app.phar');
$phar['index.php'] = '<?php echo __FILE__, " ", Phar::running(false), "\n";';
$phar->setStub('<?php echo __FILE__, "\n"; require "phar://" . __FILE__ . "/index.php"; __HALT_COMPILER();');
foreach ([[Phar::TAR, Phar::NONE], [Phar::TAR, Phar::GZ], [Phar::ZIP, Phar::NONE]] as [$format, $compression]) {
    $copy = $phar->convertToExecutable($format, $compression);
    $copy->setStub($phar->getStub());
    run(basename($copy->getPath()));
}
$phar->setStub('<?php Phar::mapPhar("app"); echo __FILE__, "\n"; require "phar://app/index.php"; __HALT_COMPILER();');
foreach ([Phar::GZ, Phar::BZ2] as $compression) {
    $copy = $phar->compress($compression);
    $copy->setStub($phar->getStub());
    run(basename($copy->getPath()));
}
show('to data', fn() => $phar->convertToData());
show('to tar', fn() => [$copy = $phar->convertToData(Phar::TAR), names($copy), $copy->getStub()]);
show('as data', fn() => new PharData('app.phar'));
$tar = new Phar('new.phar.tar');
$tar['a'] = 'a';
show('tar stub', fn() => [count($tar), $tar->getStub(), $tar->getSignature()['hash_type'], scandir('phar://new.phar.tar'), $tar->setDefaultStub(), $tar->getStub()]);
show('tar index', fn() => $tar->setDefaultStub('x'));
$zip = new Phar('new.phar.zip');
$zip['a'] = 'a';
show('zip stub', fn() => [count($zip), $zip->getStub()]);
