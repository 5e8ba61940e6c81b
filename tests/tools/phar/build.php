<?php
$phar = new Phar('tool.phar', 0, 'tool');
$phar->startBuffering();
$phar->buildFromDirectory('src');
$library = '/usr/share/php/SebastianBergmann/Diff';
$files = new RecursiveIteratorIterator(new RecursiveDirectoryIterator($library, FilesystemIterator::SKIP_DOTS));
$phar->buildFromIterator($files, dirname($library));
$phar->compressFiles(Phar::GZ);
$phar->setStub("#!/usr/bin/env php\n<?php Phar::mapPhar(); require 'phar://tool/main.php'; __HALT_COMPILER();");
openssl_pkey_export($key = openssl_pkey_new(['private_key_bits' => 1024]), $private);
file_put_contents('tool.phar.pubkey', openssl_pkey_get_details($key)['key']);
$phar->setSignatureAlgorithm(Phar::OPENSSL_SHA256, $private);
$phar->stopBuffering();
chmod('tool.phar', 0755);
