<?php
require __DIR__ . '/helpers.inc';

$key = str_repeat('0123456789abcdef', 2);
foreach (['aes-128-cbc', 'AES-256-CTR', 'aes-192-ecb', 'des-ede3-cbc', 'chacha20', 'aes256', 'camellia-128-cfb'] as $cipher) {
    show($cipher, function () use ($cipher, $key) {
        $iv = substr($key, 0, openssl_cipher_iv_length($cipher));
        $secret = openssl_encrypt('Seventeen letters', $cipher, $key, 0, $iv);
        return [openssl_cipher_key_length($cipher), $secret, openssl_decrypt($secret, $cipher, $key, 0, $iv)];
    });
}
foreach (['aes-256-gcm', 'aes-128-ccm', 'aes-128-ocb', 'chacha20-poly1305'] as $cipher) {
    foreach ([['text', 12, 16], ['', 12, 12], ['text', 8, 8], ['text', 0, 16], ['text', 12, 17]] as [$text, $size, $tag_size]) {
        if ($cipher === 'chacha20-poly1305' && $size !== 12) continue;
        show("$cipher $size $tag_size", function () use ($cipher, $key, $text, $size, $tag_size) {
            $iv = str_repeat('i', $size);
            $secret = openssl_encrypt($text, $cipher, $key, 0, $iv, $tag, 'head', $tag_size);
            return $secret === false ? false : [$secret, bin2hex($tag), openssl_decrypt($secret, $cipher, $key, 0, $iv, $tag, 'head'),
                openssl_decrypt($secret, $cipher, $key, 0, $iv, $tag, 'other'), openssl_decrypt($secret, $cipher, $key, 0, $iv)];
        });
    }
}
$iv = str_repeat('i', 16);
show('no tag', fn () => openssl_encrypt('a', 'aes-128-gcm', $key, 0, $iv));
show('needless tag', function () use ($key, $iv) { $tag = 'x'; return [openssl_encrypt('a', 'aes-128-cbc', $key, 0, $iv, $tag), $tag]; });
show('needless tag', fn () => openssl_decrypt(openssl_encrypt('a', 'aes-128-cbc', $key, 0, $iv), 'aes-128-cbc', $key, 0, $iv, 'x'));
foreach (['', 'short', $key] as $odd) show('iv', fn () => openssl_encrypt('a', 'aes-128-cbc', 'k', 0, $odd));
show('short key', fn () => openssl_encrypt('a', 'aes-128-cbc', 'k', OPENSSL_DONT_ZERO_PAD_KEY, $iv));
show('unpadded', fn () => [openssl_encrypt('a', 'aes-128-ecb', $key, OPENSSL_ZERO_PADDING), openssl_encrypt($iv, 'aes-128-ecb', $key, OPENSSL_ZERO_PADDING)]);
show('wrap', fn () => openssl_encrypt($key, 'aes-128-wrap', $iv, 0, '12345678'));
show('unknown', fn () => [openssl_encrypt('a', 'none', 'k'), openssl_encrypt('a', '', 'k'), openssl_cipher_iv_length('none'), openssl_digest('a', 'none')]);
show('empty', fn () => openssl_decrypt('a', '', 'k'));
show('empty', fn () => openssl_cipher_key_length(''));
while (openssl_error_string());
show('wrong key', fn () => [openssl_decrypt($iv, 'aes-128-ecb', 'k', OPENSSL_RAW_DATA), openssl_error_string(), openssl_error_string()]);
for ($i = 0; $i < 40; $i++) openssl_decrypt($iv, 'aes-128-ecb', $iv, OPENSSL_RAW_DATA);
for ($count = 0; openssl_error_string(); $count++);
show('errors kept', fn () => $count);

foreach (['md5', 'SHA256', 'sha3-224', 'sha512-256', 'RSA-SHA1', 'blake2s256'] as $name) show($name, fn () => openssl_digest('abc', $name));
show('pbkdf2', fn () => [bin2hex(openssl_pbkdf2('p', 's', 24, 3)), bin2hex(openssl_pbkdf2('p', '', 8, 1, 'sha256')), openssl_pbkdf2('p', 's', 8, 0)]);
show('pbkdf2', fn () => openssl_pbkdf2('p', 's', 0, 1));
show('pbkdf2', fn () => openssl_pbkdf2('p', 's', PHP_INT_MAX, 1));
show('random', fn () => [strlen(openssl_random_pseudo_bytes(9, $strong)), $strong]);
show('random', fn () => openssl_random_pseudo_bytes(0));
show('lists', fn () => [array_slice(openssl_get_cipher_methods(), 0, 2), in_array('aes256', openssl_get_cipher_methods()), in_array('aes256', openssl_get_cipher_methods(true)),
    array_slice(openssl_get_md_methods(), 0, 5), in_array('RSA-SHA256', openssl_get_md_methods(true)), in_array('secp384r1', openssl_get_curve_names()), array_keys(openssl_get_cert_locations())]);
