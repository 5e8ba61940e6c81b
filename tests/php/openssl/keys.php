<?php
require __DIR__ . '/helpers.inc';

function outline(OpenSSLAsymmetricKey|false $key): array|false
{
    return $key ? array_map(fn ($part) => is_array($part) ? array_keys($part) : (is_int($part) ? $part : strtok($part, "\n")), openssl_pkey_get_details($key)) : false;
}

$rsa = rsa_key();
$curve = curve_key();
$edwards = openssl_pkey_new(['ed25519' => ['priv_key' => str_repeat('e', 32)]]);
var_dump($rsa, $rsa == $curve);
foreach ([fn () => clone $rsa, fn () => serialize($rsa), fn () => $rsa->a = 1, fn () => new OpenSSLAsymmetricKey()] as $misuse) show('object', $misuse);
foreach (['rsa' => [$rsa, 'sha256'], 'ec' => [$curve, OPENSSL_ALGO_SHA384], 'ed25519' => [$edwards, 0]] as $type => [$key, $digest]) {
    show($type, fn () => [outline($key), outline(openssl_pkey_get_public(public_half($key)))]);
    show('rebuilt', fn () => public_half(openssl_pkey_new([$type => openssl_pkey_get_details($key)[$type]])) === public_half($key));
    show('signed', fn () => [openssl_sign('text', $signature, $key, $digest), openssl_verify('text', $signature, public_half($key), $digest),
        openssl_verify('other', $signature, public_half($key), $digest), openssl_verify('text', 'junk', public_half($key), $digest)]);
}
show('ed25519', fn () => [openssl_sign('text', $signature, $edwards, 0), bin2hex($signature), openssl_sign('text', $signature, $edwards)]);
show('pss', fn () => [openssl_sign('a', $signature, $rsa, 'sha256', OPENSSL_PKCS1_PSS_PADDING), openssl_verify('a', $signature, public_half($rsa), 'sha256', OPENSSL_PKCS1_PSS_PADDING),
    openssl_verify('a', $signature, public_half($rsa), 'sha256')]);
show('paddings', fn () => [openssl_sign('a', $signature, $rsa, 'sha256', 99), openssl_sign('a', $signature, $curve, 'sha256', 1), openssl_verify('a', 'b', public_half($rsa), 'sha256', 99)]);
show('wrong keys', fn () => [openssl_sign('a', $signature, 'junk'), openssl_sign('a', $signature, openssl_pkey_get_public(public_half($rsa))),
    openssl_verify('a', 'b', $rsa), openssl_verify('a', 'b', 5), openssl_sign('a', $signature, $rsa, 'none'), openssl_sign('a', $signature, $rsa, 99)]);
show('wrong keys', fn () => openssl_sign('a', $signature, [$rsa]));
show('wrong keys', fn () => openssl_pkey_get_private("file://a\0b"));
show('wrong keys', fn () => [openssl_pkey_get_private('file:///no/such/file'), openssl_pkey_get_public(''), openssl_pkey_get_private(null)]);
show('wrong keys', fn () => openssl_pkey_get_private(new stdClass()));

show('passphrase', function () use ($curve) {
    openssl_pkey_export($curve, $pem, 'secret', CONFIG + ['encrypt_key_cipher' => OPENSSL_CIPHER_AES_256_CBC]);
    openssl_pkey_export($curve, $plain, 'secret', CONFIG + ['encrypt_key' => false]);
    openssl_pkey_export_to_file($curve, $path = temporary(), 'secret', CONFIG);
    return [strtok($pem, "\n"), strtok($plain, "\n"), (bool) openssl_pkey_get_private($pem, 'secret'), (bool) openssl_get_privatekey([$pem, 'secret']),
        openssl_pkey_get_private($pem, 'wrong'), openssl_pkey_get_private($pem), (bool) openssl_pkey_get_private("file://$path", 'secret')];
});
show('export', fn () => [openssl_pkey_export('junk', $pem), openssl_pkey_export_to_file($curve, '/no/such/file', null, CONFIG)]);
foreach ([['private_key_bits' => 100], ['private_key_type' => 99, 'private_key_bits' => 512], ['private_key_type' => OPENSSL_KEYTYPE_EC], ['curve_name' => 'none'],
    ['config' => '/no/such/file'], ['private_key_type' => OPENSSL_KEYTYPE_X448], ['private_key_type' => OPENSSL_KEYTYPE_ED448], ['x25519' => []],
    ['rsa' => []], ['ec' => []], ['ec' => ['curve_name' => 'none']], ['ec' => ['curve_name' => 'secp384r1']], ['ec' => ['p' => 'a']], ['dsa' => ['p' => 'a']],
    ['ec' => ['curve_name' => 'prime256v1', 'x' => 'a', 'y' => 'b']], ['ed25519' => ['pub_key' => 'short']]] as $options)
    show(json_encode($options, JSON_UNESCAPED_SLASHES), fn () => outline(openssl_pkey_new($options + CONFIG)));
show('dsa', function () {
    $key = openssl_pkey_new(CONFIG + ['private_key_type' => OPENSSL_KEYTYPE_DSA, 'private_key_bits' => 1024]);
    $parts = openssl_pkey_get_details($key)['dsa'];
    $again = openssl_pkey_new(['dsa' => array_diff_key($parts, ['pub_key' => 0])]);
    return [outline($key), public_half($again) === public_half($key), openssl_sign('a', $signature, $again), openssl_verify('a', $signature, public_half($key))];
});
show('dh', function () {
    $group = ['p' => gmp_export(gmp_pow(2, 607) - 1), 'g' => "\x05"];
    [$mine, $yours] = [openssl_pkey_new(['dh' => $group + ['priv_key' => 'my long secret']]), openssl_pkey_new(['dh' => $group])];
    $number = fn ($key) => openssl_pkey_get_details($key)['dh']['pub_key'];
    return [outline($mine), md5($number($mine)), openssl_dh_compute_key($number($yours), $mine) === openssl_dh_compute_key($number($mine), $yours),
        md5(openssl_dh_compute_key('short', $mine))];
});
show('explicit curve', function () {
    $curve = array_map(hex2bin(...), ['p' => 'ffffffff00000001000000000000000000000000ffffffffffffffffffffffff',
        'a' => 'ffffffff00000001000000000000000000000000fffffffffffffffffffffffc', 'b' => '5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b',
        'order' => 'ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551', 'g_x' => '6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296',
        'g_y' => '4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5', 'd' => '1234']);
    return bin2hex(openssl_pkey_get_details(openssl_pkey_new(['ec' => $curve]))['ec']['x']);
});
$fixed = fn (string $secret) => openssl_pkey_new(['ec' => ['curve_name' => 'prime256v1', 'd' => $secret]]);
show('derive', fn () => [bin2hex(openssl_pkey_derive(public_half($fixed('a')), $fixed('b'))), bin2hex(openssl_pkey_derive(public_half($fixed('b')), $fixed('a'), 4)),
    openssl_pkey_derive(public_half($rsa), $curve), openssl_dh_compute_key('a', $curve)]);

$public = public_half($rsa);
show('rsa', fn () => [openssl_public_encrypt('a', $secret, $public), openssl_private_decrypt($secret, $text, $rsa), $text,
    openssl_private_encrypt('b', $secret, $rsa), openssl_public_decrypt($secret, $text, $public), $text, openssl_public_encrypt(str_repeat('a', 200), $secret, $public)]);
show('oaep', fn () => [openssl_public_encrypt('a', $secret, $public, OPENSSL_PKCS1_OAEP_PADDING, 'sha256'), openssl_private_decrypt($secret, $text, $rsa, OPENSSL_PKCS1_OAEP_PADDING),
    openssl_private_decrypt($secret, $text, $rsa, OPENSSL_PKCS1_OAEP_PADDING, 'sha256'), $text, openssl_public_encrypt('a', $secret, $public, OPENSSL_PKCS1_OAEP_PADDING, 'none')]);
show('not rsa', fn () => [openssl_public_encrypt('a', $secret, public_half($curve)), openssl_private_encrypt('a', $secret, 'junk'), openssl_private_decrypt('a', $text, 'junk'), openssl_public_decrypt('a', $text, 'junk')]);
show('seal', fn () => [openssl_seal('text', $sealed, $secrets, [$public, 'b' => $public], 'aes-128-cbc', $iv), array_map(strlen(...), $secrets), strlen($iv),
    openssl_open($sealed, $text, $secrets[1], $rsa, 'aes-128-cbc', $iv), $text, openssl_open($sealed, $text, $secrets[1], $rsa, 'aes-128-cbc', 'short')]);
show('seal', fn () => [openssl_seal('', $sealed, $secrets, [$public], 'aes-128-ctr', $iv), openssl_seal('a', $sealed, $secrets, [$public, 'junk'], 'aes-128-ecb')]);
show('seal', fn () => openssl_seal('a', $sealed, $secrets, [$public], 'aes-128-cbc'));
show('seal', fn () => openssl_seal('a', $sealed, $secrets, [], 'aes-128-cbc'));
show('spki', fn () => [substr($signed = openssl_spki_new($rsa, 'challenge', OPENSSL_ALGO_SHA256), 0, 6), openssl_spki_verify($bare = chunk_split(substr($signed, 6))),
    openssl_spki_export($bare) === $public, openssl_spki_export_challenge($bare), openssl_spki_verify($signed), openssl_spki_export(''), openssl_spki_export_challenge('a')]);
show('free', fn () => [openssl_pkey_free($rsa), openssl_free_key($rsa)]);
