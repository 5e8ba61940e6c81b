<?php
require __DIR__ . '/../databases/helpers.inc';

const CONFIG = ['config' => __DIR__ . '/openssl.cnf'];

/** A file with this content, which is deleted when the process that made it ends. */
function temporary(string $content = ''): string
{
    file_put_contents($path = tempnam(sys_get_temp_dir(), 'zou'), $content);
    $owner = getmypid();
    register_shutdown_function(fn () => getmypid() === $owner && unlink($path));
    return $path;
}

function curve_key(): OpenSSLAsymmetricKey
{
    return openssl_pkey_new(CONFIG + ['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1']);
}

function rsa_key(): OpenSSLAsymmetricKey
{
    return openssl_pkey_new(CONFIG + ['private_key_bits' => 1024]);
}

function public_half(OpenSSLAsymmetricKey $key): string
{
    return openssl_pkey_get_details($key)['key'];
}

/** A certificate and its key, in PEM. Without an issuer it signs itself. */
function identity(string $name, string $extensions, ?array $issuer = null, ?OpenSSLAsymmetricKey $key = null): array
{
    $key ??= curve_key();
    $request = openssl_csr_new(['commonName' => $name], $key, CONFIG);
    $options = CONFIG + ['x509_extensions' => $extensions];
    openssl_x509_export(openssl_csr_sign($request, $issuer[0] ?? null, $issuer[1] ?? $key, 2, $options, 7), $certificate);
    openssl_pkey_export($key, $pem, null, CONFIG);
    return [$certificate, $pem];
}
