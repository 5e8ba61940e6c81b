<?php
require __DIR__ . '/helpers.inc';

$authority = identity('Authority', 'authority');
[$certificate, $key] = identity('server.test', 'server', $authority, rsa_key());
$stranger = identity('Stranger', 'plain');
$trusted = [temporary($authority[0])];
// Newer versions of the library know more purposes, and add identifiers of keys.
function lasting(array $fields): array
{
    $fields['validTo_time_t'] -= $fields['validFrom_time_t'];
    $fields['validTo_time_t'] = round($fields['validTo_time_t'] / 86400);
    $fields['validFrom_time_t'] = gmdate('ymdHis\Z', $fields['validFrom_time_t']) === $fields['validFrom'];
    $fields['purposes'] = array_slice($fields['purposes'], 0, 9, true);
    $fields['extensions'] = array_map(fn ($text) => addcslashes($text, "\0..\37"), $fields['extensions']);
    unset($fields['validFrom'], $fields['validTo'], $fields['extensions']['subjectKeyIdentifier'], $fields['extensions']['authorityKeyIdentifier']);
    return $fields;
}
show('parse', fn () => lasting(openssl_x509_parse($certificate)));
show('parse', fn () => lasting(openssl_x509_parse(openssl_x509_read($stranger[0]), false)));
show('junk', fn () => [openssl_x509_parse('junk'), openssl_x509_read('junk'), openssl_x509_export('junk', $pem), openssl_x509_fingerprint('junk'), openssl_x509_verify('junk', 'junk'),
    openssl_x509_check_private_key('junk', $key), openssl_x509_checkpurpose('junk', 1, $trusted), openssl_csr_export('junk', $pem), openssl_csr_get_subject('junk'), openssl_csr_get_public_key('junk')]);
$der = base64_decode(preg_replace('/-.*-/', '', $certificate));
show('fingerprint', fn () => [openssl_x509_fingerprint($certificate) === sha1($der), openssl_x509_fingerprint($certificate, 'md5', true) === md5($der, true), openssl_x509_fingerprint($certificate, 'none')]);
show('export', fn () => [openssl_x509_export($certificate, $text, false), strtok($text, "\n"), str_ends_with($text, $certificate), openssl_x509_export_to_file($certificate, $path = temporary()),
    openssl_x509_read("file://$path")::class, openssl_x509_export_to_file($certificate, '/no/such/file')]);
show('keys', fn () => [openssl_x509_check_private_key($certificate, $key), openssl_x509_check_private_key($certificate, $authority[1]),
    openssl_x509_verify($certificate, $authority[0]), openssl_x509_verify($certificate, $stranger[0]), openssl_x509_verify($certificate, 'junk')]);
show('purpose', fn () => [openssl_x509_checkpurpose($certificate, X509_PURPOSE_SSL_SERVER, $trusted), openssl_x509_checkpurpose($stranger[0], X509_PURPOSE_ANY, [...$trusted, '/no/such/file']),
    openssl_x509_checkpurpose($certificate, X509_PURPOSE_ANY, $trusted, '/no/such/file')]);

show('request', function () use ($authority, $stranger) {
    $request = openssl_csr_new(['CN' => 'Māori', 'OU' => ['a', 'b'], 'C' => 'FR', 'unknown' => 'x', 'ignored'], $made, CONFIG + ['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1'],
        ['challengePassword' => 'secret', 'unknown' => 'x', 'numeric']);
    openssl_csr_export($request, $pem, false);
    $signed = openssl_csr_sign($pem, $authority[0], $authority[1], 1, CONFIG, 0, 'DEADBEEFDEADBEEFDEADBEEF');
    return [$request::class, openssl_csr_get_subject($pem), openssl_csr_get_subject($request, false), public_half(openssl_csr_get_public_key($request)) === public_half($made),
        str_contains($pem, 'secret'), openssl_x509_parse($signed)['serialNumber'], openssl_csr_sign($request, $authority[0], $stranger[1], 1, CONFIG),
        openssl_csr_sign($request, null, $made, -1, CONFIG), openssl_csr_sign($request, null, $made, 1, CONFIG, 0, 'xyz'), openssl_csr_sign($request, null, 'junk', 1, CONFIG),
        openssl_csr_new(['C' => 'too long'], $made, CONFIG), @openssl_csr_export_to_file($request, temporary())];
});
show('ed25519', function () {
    $key = openssl_pkey_new(['ed25519' => []]);
    $options = CONFIG + ['digest_alg' => 'null'];
    return openssl_x509_parse(openssl_csr_sign(openssl_csr_new(['CN' => 'a'], $key, $options), null, $key, 1, $options))['signatureTypeSN'];
});

show('pkcs12', fn () => [openssl_pkcs12_export($certificate, $bundle, $key, 'secret', ['extracerts' => [$authority[0], $stranger[0]], 'friendly_name' => 'mine']),
    openssl_pkcs12_read($bundle, $parts, 'wrong'), $parts, openssl_pkcs12_read($bundle, $parts, 'secret'), array_keys($parts), [$parts['cert'], $parts['pkey']] === [$certificate, $key],
    array_map(fn ($pem) => openssl_x509_parse($pem)['subject']['CN'], $parts['extracerts']),
    openssl_pkcs12_export($certificate, $bundle, $stranger[1], ''), openssl_pkcs12_export($certificate, $bundle, 'junk', ''), openssl_pkcs12_export_to_file($certificate, temporary(), $key, '')]);

[$letter, $message, $content, $signers, $structure] = [temporary("Dear you,\r\nhello\r\n"), temporary(), temporary(), temporary(), temporary()];
show('pkcs7 signed', fn () => [openssl_pkcs7_sign($letter, $message, $certificate, $key, ['To' => 'you', 'X-Bare: line'], PKCS7_DETACHED, $trusted[0]), array_slice(file($message), 0, 3),
    openssl_pkcs7_verify($message, 0, $signers, $trusted, null, $content, $structure), file_get_contents($content), file_get_contents($signers) === $certificate,
    openssl_pkcs7_read(file_get_contents($structure), $list), count($list), openssl_pkcs7_verify($message, 0, null, [temporary($stranger[0])]),
    openssl_pkcs7_verify(temporary(str_replace('hello', 'hullo', file_get_contents($message))), PKCS7_NOVERIFY, null, $trusted), openssl_pkcs7_verify($letter, 0, null, $trusted)]);
show('pkcs7 encrypted', fn () => [openssl_pkcs7_encrypt($letter, $message, [$certificate], null), openssl_pkcs7_decrypt($message, $content, $certificate, $key), file_get_contents($content),
    openssl_pkcs7_decrypt($message, $content, $certificate . $key), openssl_pkcs7_decrypt($message, $content, ...$stranger), openssl_pkcs7_decrypt($message, $content, $certificate, 'junk'),
    openssl_pkcs7_encrypt($letter, $message, 'junk', null), openssl_pkcs7_encrypt($letter, $message, $certificate, null, 0, 99),
    openssl_pkcs7_sign('/no/such/file', $message, $certificate, $key, null), openssl_pkcs7_sign($letter, $message, $certificate, 'junk', null), openssl_pkcs7_read('junk', $list), $list]);
foreach ([OPENSSL_ENCODING_SMIME, OPENSSL_ENCODING_DER, OPENSSL_ENCODING_PEM] as $encoding) {
    show("cms signed $encoding", fn () => [openssl_cms_sign($letter, $message, $certificate, $key, ['To' => 'you'], 0, $encoding), str_starts_with(file_get_contents($message), 'To'),
        openssl_cms_verify($message, 0, $signers, $trusted, null, $content, $structure, null, $encoding), file_get_contents($content), file_get_contents($signers) === $certificate,
        openssl_cms_read(file_get_contents($structure), $list), $list === [$certificate], openssl_cms_verify($letter, 0, null, $trusted, encoding: $encoding)]);
    show("cms detached $encoding", fn () => [openssl_cms_sign($letter, $message, $certificate, $key, null, OPENSSL_CMS_DETACHED | OPENSSL_CMS_BINARY, $encoding),
        openssl_cms_verify($letter, OPENSSL_CMS_DETACHED | OPENSSL_CMS_BINARY, null, $trusted, null, null, null, $message, $encoding),
        openssl_cms_verify($signers, OPENSSL_CMS_DETACHED | OPENSSL_CMS_BINARY, null, $trusted, null, null, null, $message, $encoding)]);
    show("cms encrypted $encoding", fn () => [openssl_cms_encrypt($letter, $message, $certificate, null, 0, $encoding, 'aes-256-cbc'),
        openssl_cms_decrypt($message, $content, $certificate, $key, $encoding), file_get_contents($content)]);
}
show('encoding', fn () => [openssl_cms_sign($letter, $message, $certificate, $key, null, 0, 9), openssl_cms_encrypt($letter, $message, $certificate, null, 0, 9), openssl_cms_verify($letter, encoding: 9)]);
show('encoding', fn () => openssl_cms_decrypt($message, $content, $certificate, $key, 9));
