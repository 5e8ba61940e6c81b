<?php
require __DIR__ . '/server.inc';

$authority = identity('Authority', 'authority');
$own = identity('server.test', 'server', $authority);
$serving = ['local_cert' => temporary($own[0]), 'local_pk' => temporary($own[1])];
$trusting = ['cafile' => temporary($authority[0])];
$self_signed = temporary(implode(identity('alone.test', 'plain')));

function connect(int $port, array $options, string $transport = 'tls')
{
    return stream_socket_client("$transport://127.0.0.1:$port", timeout: 20, context: stream_context_create(['ssl' => $options]));
}
function greet(int $port, array $options, string $transport = 'tls'): string|false
{
    $stream = connect($port, $options, $transport);
    return $stream ? fwrite($stream, "hello\n") . stream_get_contents($stream) . stream_get_meta_data($stream)['crypto']['protocol'] : false;
}
$echo = fn ($connection) => fwrite($connection, strtoupper((string) fgets($connection)));

show('transports', fn () => [stream_get_transports(), in_array('https', stream_get_wrappers())]);
with_server('tls', $serving + ['alpn_protocols' => 'b,a'], $echo, function (int $port) use ($trusting, $own, $authority) {
    $cases = [
        'untrusted' => [], 'trusted' => $trusting, 'unverified' => ['verify_peer' => false], 'too deep' => $trusting + ['verify_depth' => 0],
        'no file' => ['cafile' => '/no/such/file'], 'no authority' => ['cafile' => temporary('junk')], 'remote' => ['cafile' => 'data:,a'],
        'by wrapper' => ['cafile' => "compress.zlib://$trusting[cafile]"], 'any name' => $trusting + ['peer_name' => 'a', 'verify_peer_name' => false],
        'fingerprint' => $trusting + ['peer_fingerprint' => strtoupper(openssl_x509_fingerprint($own[0]))],
        'fingerprints' => $trusting + ['peer_fingerprint' => ['sha256' => openssl_x509_fingerprint($own[0], 'sha256'), 'md5' => 'a']],
        'no fingerprints' => $trusting + ['peer_fingerprint' => []], 'no ciphers' => $trusting + ['ciphers' => 'none'],
        'older' => $trusting + ['crypto_method' => STREAM_CRYPTO_METHOD_TLSv1_2_CLIENT], 'capped' => $trusting + ['max_proto_version' => STREAM_CRYPTO_PROTO_TLSv1_2],
        'no own file' => $trusting + ['local_cert' => '/no/such/file'],
    ];
    foreach (['SERVER.test', 'a.wild.test', 'a.b.wild.test', 'wild.test', '.test', '127.0.0.2'] as $name) $cases[$name] = $trusting + ['peer_name' => $name];
    foreach ($cases as $label => $options) show($label, fn () => greet($port, $options));
    show('changed file', function () use ($port, $authority) {
        $options = ['cafile' => temporary($authority[0])];
        return [greet($port, $options), file_put_contents($options['cafile'], identity('Other', 'authority')[0]) > 0, @greet($port, $options)];
    });
    show('environment', fn () => [putenv("SSL_CERT_FILE=$trusting[cafile]"), greet($port, []), putenv('SSL_CERT_FILE'), @greet($port, [])]);
    foreach (['ssl', 'tlsv1.2', 'tlsv1.3'] as $transport) show($transport, fn () => greet($port, $trusting, $transport));
    $stream = connect($port, $trusting + ['alpn_protocols' => 'a,b', 'capture_peer_cert' => true, 'capture_peer_cert_chain' => true]);
    $captured = stream_context_get_options($stream)['ssl'];
    show('meta', fn () => array_diff_key(stream_get_meta_data($stream), ['uri' => 0]));
    show('captured', fn () => [openssl_x509_parse($captured['peer_certificate'])['name'], count($captured['peer_certificate_chain'])]);
    show('again', fn () => stream_socket_enable_crypto($stream, true, STREAM_CRYPTO_METHOD_TLS_CLIENT));
    stream_set_timeout($stream, 0, 20000);
    show('timeout', fn () => [fread($stream, 1), stream_get_meta_data($stream)['timed_out'], feof($stream)]);
    stream_set_blocking($stream, false);
    show('not blocking', fn () => [fread($stream, 1), feof($stream)]);
    stream_set_blocking($stream, true);
    stream_set_timeout($stream, 20);
    show('large', fn () => [fwrite($stream, str_repeat('a', 300000) . "\n"), strlen(stream_get_contents($stream)), feof($stream)]);
});

with_server('tls', ['local_cert' => $self_signed, 'SNI_server_certs' => ['*.wild.test' => $serving]], $echo, function (int $port) use ($trusting) {
    show('self-signed', fn () => [greet($port, $trusting + ['peer_name' => 'alone.test']), greet($port, $trusting + ['peer_name' => 'alone.test', 'allow_self_signed' => true])]);
    show('by name', fn () => [greet($port, $trusting + ['peer_name' => 'a.wild.test']), greet($port, $trusting + ['peer_name' => 'a.wild.test', 'SNI_enabled' => false])]);
});

$name_peer = fn ($connection) => [fgets($connection), fwrite($connection, openssl_x509_parse(stream_context_get_options($connection)['ssl']['peer_certificate'])['name'])];
with_server('tls', $serving + $trusting + ['verify_peer' => true, 'capture_peer_cert' => true], $name_peer, function (int $port) use ($trusting, $authority) {
    [$certificate, $key] = identity('client', 'plain', $authority);
    openssl_pkey_export($key, $locked, 'secret', CONFIG);
    show('client', fn () => greet($port, $trusting + ['local_cert' => temporary($certificate . $locked), 'passphrase' => 'secret']));
    show('wrong passphrase', fn () => greet($port, $trusting + ['local_cert' => temporary($certificate . $locked), 'passphrase' => 'wrong']));
    show('anonymous', fn () => @stream_get_contents(connect($port, $trusting)));
});

// Both ends in one process, which only works if neither waits.
$server = stream_socket_server('tcp://127.0.0.1:0', context: stream_context_create(['ssl' => $serving]));
$near = connect((int) explode(':', stream_socket_get_name($server, false))[1], $trusting, 'tcp');
$far = stream_socket_accept($server);
stream_set_blocking($near, false);
stream_set_blocking($far, false);
show('first step', fn () => stream_socket_enable_crypto($near, true, STREAM_CRYPTO_METHOD_TLS_CLIENT));
for ($ends = [STREAM_CRYPTO_METHOD_TLS_SERVER => $far, STREAM_CRYPTO_METHOD_TLS_CLIENT => $near]; $ends; usleep(100)) {
    foreach ($ends as $method => $end) if (stream_socket_enable_crypto($end, true, $method) !== 0) unset($ends[$method]);
}
show('select', function () use ($near, $far) {
    fwrite($near, str_repeat('a', 10000));
    for ($size = 0; $size < 10000 && ($ready = [$far]) && stream_select($ready, $none, $none, 5);) $size += strlen(fread($far, 8192));
    return $size;
});
show('stop', fn () => [stream_socket_enable_crypto($near, false), stream_socket_enable_crypto($near, false), isset(stream_get_meta_data($near)['crypto'])]);
show('no socket', fn () => [stream_socket_enable_crypto(STDIN, true, STREAM_CRYPTO_METHOD_TLS_CLIENT), stream_get_meta_data($server)['stream_type']]);
show('silent server', fn () => stream_socket_client('tls://' . stream_socket_get_name($server, false), timeout: 0.05, context: stream_context_create(['ssl' => $trusting])));
show('not TLS', function () use ($serving) {
    $server = stream_socket_server('tls://127.0.0.1:0', context: stream_context_create(['ssl' => $serving]));
    fwrite($client = stream_socket_client('tcp://' . stream_socket_get_name($server, false)), "GET / HTTP/1.0\r\n\r\n");
    return stream_socket_accept($server);
});

$respond = function ($connection, string $before = '') {
    $head = read_head($connection);
    fwrite($connection, str_starts_with($head, 'GET /old') ? "HTTP/1.1 302 Found\r\nLocation: /new\r\n\r\n" : "HTTP/1.1 200 OK\r\n\r\n$before$head");
};
with_server('tls', $serving, $respond, function (int $port) use ($trusting) {
    show('https', fn () => file_get_contents("https://127.0.0.1:$port/old", context: stream_context_create(['ssl' => $trusting])));
    show('https untrusted', fn () => file_get_contents("https://127.0.0.1:$port/"));
});
with_server('tcp', $serving, function ($connection) use ($respond) {
    $asked = read_head($connection);
    fwrite($connection, "HTTP/1.0 200 OK\r\n\r\n");
    if (stream_socket_enable_crypto($connection, true, STREAM_CRYPTO_METHOD_TLS_SERVER)) $respond($connection, $asked);
}, function (int $port) use ($trusting) {
    $options = ['ssl' => $trusting, 'http' => ['proxy' => "tcp://127.0.0.1:$port", 'header' => ['Proxy-Authorization: Basic YTpi', 'X-A: b']]];
    foreach (['server.test', 'other.test'] as $host) show('proxy', fn () => file_get_contents("https://$host/", context: stream_context_create($options)));
});
