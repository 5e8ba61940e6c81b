#!/usr/bin/env php
<?php
// Uses what an installed zou needs from its system: its own path, its settings, time zones, and shared libraries.

$database = new PDO('sqlite:' . tempnam(sys_get_temp_dir(), 'zou'));
$database->exec('CREATE TABLE numbers (n); INSERT INTO numbers VALUES (40), (2)');
curl_init();
mysqli_init();
sodium_crypto_secretbox_keygen();
new ZipArchive()->open(__FILE__);
new Collator('de');

echo implode(' ', [
    exec(PHP_BINARY . " -r 'echo PHP_BINARY;'"),
    php_ini_loaded_file(),
    $database->query('SELECT sum(n) FROM numbers')->fetchColumn(),
    new DateTimeZone('Asia/Tokyo')->getName(),
    new finfo(FILEINFO_MIME_TYPE)->buffer("Some words.\n"),
    mb_ereg('b+', 'abc'),
    new Uri\WhatWg\Url('https://bücher.example')->getAsciiHost(),
]);
