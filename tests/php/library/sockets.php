<?php
// Socket streams, on loopback and Unix sockets of this script's own.
set_error_handler(function ($level, $message) {
    $message = preg_replace('/Send of \d{4,}/', 'Send of many', $message);
    echo preg_replace(['/:\d{4,5}\b/', '~/\S*zou-socket\w*~'], [':PORT', 'PATH'], $message), "\n";
});
function show(...$values) { echo preg_replace('/:\d{4,5}\b/', ':PORT', json_encode($values, JSON_UNESCAPED_SLASHES)), "\n"; }
function meta($stream) { show(array_diff_key(stream_get_meta_data($stream), ['stream_type' => 0])); }

$server = stream_socket_server('tcp://127.0.0.1:0', $code, $message);
$address = stream_socket_get_name($server, false);
show($code, $message, $address, stream_socket_get_name($server, true));
meta($server);
show(stream_socket_accept($server, 0.01));
$client = stream_socket_client($address);
$peer = stream_socket_accept($server, 1, $name);
show($name === stream_socket_get_name($client, false), stream_socket_get_name($client, true) === $address);
meta($client);
meta($peer);
show(fwrite($client, "one\ntwo\nthr"), fgets($peer), fread($peer, 100), feof($peer), ftell($peer));
show(stream_set_timeout($peer, 0, 1000), fread($peer, 10), fgets($peer), stream_get_contents($peer));
meta($peer);
show(stream_set_blocking($peer, false), fread($peer, 10), fgets($peer), feof($peer));
meta($peer);
fwrite($client, 'part');
show(stream_get_line($peer, 100, "\n"));
fwrite($client, "ial\npeek");
show(stream_get_line($peer, 100, "\n"), stream_socket_recvfrom($peer, 2), fread($peer, 10));
stream_set_blocking($peer, true);
stream_socket_sendto($client, 'abc');
show(stream_socket_recvfrom($peer, 2, STREAM_PEEK), stream_socket_recvfrom($peer, 9, 0, $from), $from);
show(fseek($peer, 0), stream_supports_lock($peer), stream_set_write_buffer($peer, 0), stream_set_read_buffer($peer, 0), stream_is_local($peer));
show(stream_socket_shutdown($client, STREAM_SHUT_WR), feof($peer), fread($peer, 1), fwrite($client, 'x'));
show(stream_socket_server($address, $code, $message), $code, $message);
$port = (int) substr($address, 10);
$kept = pfsockopen('127.0.0.1', $port);
show(get_resource_type($kept), $kept === pfsockopen('127.0.0.1', $port));
meta(fsockopen('localhost', $port));
fclose($server);
show(fsockopen('127.0.0.1', $port, $code, $message), $code, $message);
foreach (['', 'nope://x', 'tcp://127.0.0.1', 'tcp://[::1', 'unix:///nonexistent/zou-socket'] as $bad) {
    show(stream_socket_client($bad, $code, $message), $code, $message);
}

$server = stream_socket_server('udp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
$client = stream_socket_client('udp://' . stream_socket_get_name($server, false));
fwrite($client, 'ping');
show(stream_socket_recvfrom($server, 10, 0, $from), stream_socket_sendto($server, 'pong', 0, $from), fread($client, 10));
show(stream_socket_sendto($server, 'x', 0, 'nowhere'), stream_get_meta_data($client)['stream_type']);
show(stream_socket_server('udp://127.0.0.1:0', $code, $message), $code, $message);

$path = sys_get_temp_dir() . '/zou-socket' . getmypid();
$server = stream_socket_server("unix://$path");
$client = fsockopen("unix://$path");
$peer = stream_socket_accept($server, 1, $name);
show($name, stream_socket_get_name($client, true) === $path, stream_socket_get_name($client, false), stream_get_meta_data($peer)['stream_type']);
unlink($path);

[$left, $right] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, STREAM_IPPROTO_IP);
show(stream_get_meta_data($left));
stream_set_timeout($left, 0, 1000);
$sent = fwrite($left, str_repeat('x', 4 << 20));
show($sent > 0 && $sent < 4 << 20, stream_get_meta_data($left)['timed_out']);
fclose($right);
show(fwrite($left, 'x'), stream_socket_pair(0, 0, 0));
