<?php
// Calls every function with arguments that fit, and then with each of them replaced by ones that may not.
require __DIR__ . '/../databases/helpers.inc';

function brief(mixed $value): mixed
{
    return is_array($value) ? array_map(brief(...), $value) : (is_string($value) ? strlen($value) . ':' . hash('crc32b', $value) : $value);
}

function check(string $name, array $arguments, bool $is_random = false): void
{
    $call = function (array $arguments) use ($name, $is_random) {
        $before = $arguments;
        $result = "sodium_$name"(...$arguments);
        return $is_random ? strlen($result) : brief($arguments === $before ? $result : [$result, $arguments[0]]);
    };
    show($name, fn () => $call($arguments));
    foreach ($arguments as $place => $argument) {
        $others = is_int($argument) ? [0, -1, 3] : ['', 'odd', str_repeat("\0", strlen($argument)), str_repeat("\xfe", strlen($argument))];
        // Versions of the library differ in what they make of a damaged state.
        if ($place === 0 && preg_match('/_(update|final)$/', $name)) $others = ['odd', 5];
        $seen = [];
        foreach ($others as $other) {
            try {
                $seen[] = json_encode($call(array_replace($arguments, [$place => $other])));
            } catch (SodiumException $error) {
                $seen[] = str_replace("sodium_$name(): ", '', $error->getMessage());
            }
        }
        echo "  $place: ", implode(' | ', array_unique($seen)), "\n";
    }
}

$bytes = fn (int $size) => substr(hash('sha512', "$size", true), 0, $size);
[$key, $nonce, $text] = [$bytes(32), $bytes(24), 'a message'];
foreach (['aes256gcm' => 12, 'chacha20poly1305' => 8, 'chacha20poly1305_ietf' => 12, 'xchacha20poly1305_ietf' => 24] as $cipher => $size) {
    check("crypto_aead_{$cipher}_encrypt", [$text, 'head', $bytes($size), $key]);
    check("crypto_aead_{$cipher}_decrypt", ["sodium_crypto_aead_{$cipher}_encrypt"($text, 'head', $bytes($size), $key), 'head', $bytes($size), $key]);
}
$pairs = [];
foreach (['box', 'kx', 'sign'] as $kind) {
    check("crypto_{$kind}_seed_keypair", [$key]);
    $pair = "sodium_crypto_{$kind}_seed_keypair"($key);
    foreach (['secretkey', 'publickey'] as $half) check("crypto_{$kind}_$half", [$pair]);
    $pairs[$kind] = [$pair, $secret = substr($pair, 0, -32), $public = substr($pair, -32)];
    if ($kind === 'kx') continue;
    check("crypto_{$kind}_keypair_from_secretkey_and_publickey", [$secret, $public]);
    check("crypto_{$kind}_publickey_from_secretkey", [$secret]);
}
['box' => $box, 'kx' => $kx, 'sign' => $sign] = $pairs;
$point = sodium_crypto_core_ristretto255_from_hash($bytes(64));
$scalar = sodium_crypto_core_ristretto255_scalar_reduce($bytes(64));
$stream = sodium_crypto_secretstream_xchacha20poly1305_init_pull($nonce, $key);
$pushing = $stream;
$hashing = sodium_crypto_generichash_init($key, 20);
foreach ([
    'secretbox' => [$text, $nonce, $key], 'secretbox_open' => [sodium_crypto_secretbox($text, $nonce, $key), $nonce, $key],
    'auth' => [$text, $key], 'auth_verify' => [sodium_crypto_auth($text, $key), $text, $key],
    'stream' => [70, $nonce, $key], 'stream_xor' => [$text, $nonce, $key], 'stream_xchacha20' => [70, $nonce, $key],
    'stream_xchacha20_xor' => [$text, $nonce, $key], 'stream_xchacha20_xor_ic' => [$text, $nonce, 2, $key],
    'secretstream_xchacha20poly1305_init_pull' => [$nonce, $key], 'secretstream_xchacha20poly1305_push' => [$stream, $text, 'head', 1],
    'secretstream_xchacha20poly1305_pull' => [$stream, sodium_crypto_secretstream_xchacha20poly1305_push($pushing, $text, 'head', 3), 'head'],
    'secretstream_xchacha20poly1305_rekey' => [$stream],
    'box' => [$text, $nonce, $box[0]], 'box_open' => [sodium_crypto_box($text, $nonce, $box[0]), $nonce, $box[0]],
    'box_seal_open' => [sodium_crypto_box_seal($text, $box[2]), $box[0]],
    'kx_client_session_keys' => [$kx[0], $box[2]], 'kx_server_session_keys' => [$kx[0], $box[2]],
    'sign' => [$text, $sign[1]], 'sign_open' => [sodium_crypto_sign($text, $sign[1]), $sign[2]], 'sign_detached' => [$text, $sign[1]],
    'sign_verify_detached' => [sodium_crypto_sign_detached($text, $sign[1]), $text, $sign[2]],
    'sign_ed25519_pk_to_curve25519' => [$sign[2]], 'sign_ed25519_sk_to_curve25519' => [$sign[1]],
    'scalarmult' => [$key, $box[2]], 'scalarmult_base' => [$key], 'scalarmult_ristretto255' => [$scalar, $point], 'scalarmult_ristretto255_base' => [$scalar],
    'core_ristretto255_add' => [$point, $point], 'core_ristretto255_sub' => [$point, $point], 'core_ristretto255_is_valid_point' => [$point],
    'core_ristretto255_from_hash' => [$bytes(64)], 'core_ristretto255_scalar_reduce' => [$bytes(64)], 'core_ristretto255_scalar_invert' => [$scalar],
    'core_ristretto255_scalar_negate' => [$scalar], 'core_ristretto255_scalar_complement' => [$scalar], 'core_ristretto255_scalar_add' => [$scalar, $scalar],
    'core_ristretto255_scalar_sub' => [$scalar, $scalar], 'core_ristretto255_scalar_mul' => [$scalar, $scalar],
    'generichash' => [$text, $key, 40], 'generichash_init' => [$key, 40], 'generichash_update' => [$hashing, $text], 'generichash_final' => [$hashing, 20],
    'shorthash' => [$text, $bytes(16)], 'kdf_derive_from_key' => [20, 1, 'contexts', $key],
    'pwhash' => [16, $text, $bytes(16), 3, 8192, SODIUM_CRYPTO_PWHASH_ALG_ARGON2I13],
    'pwhash_str_verify' => [$hash = sodium_crypto_pwhash_str($text, 1, 8192), $text], 'pwhash_str_needs_rehash' => [$hash, 1, 8192],
] as $name => $arguments) check("crypto_$name", $arguments);
check('crypto_box_seal', [$text, $box[2]], true);
check('crypto_pwhash_str', [$text, 1, 8192], true);
foreach ([
    'add' => ["\xff\x01", "\x02\x03"], 'increment' => ["\xff\x01"], 'compare' => ['ab', 'ba'], 'memcmp' => ['ab', 'ab'], 'memzero' => [$text],
    'pad' => [$text, 9], 'unpad' => [sodium_pad($text, 4), 4], 'bin2hex' => [$text], 'hex2bin' => ['61:6A', ':'],
    'bin2base64' => ["\xfb\xff", SODIUM_BASE64_VARIANT_URLSAFE], 'base642bin' => ['-_ 8', SODIUM_BASE64_VARIANT_URLSAFE_NO_PADDING, ' '],
] as $name => $arguments) check($name, $arguments);

$work = [SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_OPSLIMIT_INTERACTIVE, SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_MEMLIMIT_INTERACTIVE];
show('scrypt', fn () => [brief(sodium_crypto_pwhash_scryptsalsa208sha256(16, $text, $key, ...$work)),
    sodium_crypto_pwhash_scryptsalsa208sha256_str_verify(sodium_crypto_pwhash_scryptsalsa208sha256_str($text, ...$work), $text),
    sodium_crypto_pwhash_scryptsalsa208sha256_str_verify('odd', '')]);
show('scrypt', fn () => sodium_crypto_pwhash_scryptsalsa208sha256(16, $text, $key, 1, 1));
show('scrypt', fn () => sodium_crypto_pwhash_scryptsalsa208sha256_str($text, $work[0], 1));
show('password_verify', fn () => password_verify($text, $hash));
$makers = preg_grep('/^(?!.*(aegis|seed)).*(keygen|keypair|random)$/', get_extension_funcs('sodium'));
sort($makers);
foreach ($makers as $name) show($name, fn () => [strlen($name()), $name() === $name()]);
show('init_push', function () use ($key) {
    [$state, $header] = sodium_crypto_secretstream_xchacha20poly1305_init_push($key);
    return $state === sodium_crypto_secretstream_xchacha20poly1305_init_pull($header, $key);
});
show('no string', function () { $number = 1; sodium_increment($number); });
show('shared', function () use ($bytes) { $copy = $secret = $bytes(8); sodium_memzero($secret); return [$secret, $copy === $bytes(8)]; });
try {
    (fn (string $secret) => sodium_crypto_auth('a', $secret))('secret');
} catch (SodiumException $error) {
    show('trace', fn () => array_column($error->getTrace(), 'args'));
}
