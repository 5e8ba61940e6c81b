<?php
// http:// against a server of this script's own, on loopback, which answers with the request that it got.
$server = stream_socket_server('tcp://127.0.0.1:0');
$host = stream_socket_get_name($server, false);
if (!($child = pcntl_fork())) {
    while ($peer = stream_socket_accept($server, 20)) {
        for ($request = ''; !str_ends_with($request, "\r\n\r\n");) $request .= fgets($peer);
        if (preg_match('/Content-Length: ([1-9]\d*)/i', $request, $size)) $request .= fread($peer, (int) $size[1]);
        fwrite($peer, match (explode(' ', $request)[1]) {
            '/a/moved' => "HTTP/1.1 302 Found\r\nLocation: /b?x=1\r\nX-Step: 1\r\n\r\n",
            '/kept' => "HTTP/1.1 307 Again\r\nLocation: http://$host/c\r\n\r\n",
            '/loop' => "HTTP/1.1 301 Moved\r\nLocation: /loop\r\n\r\n",
            '/missing' => "HTTP/1.1 404 Not Found\r\n\r\nnothing here",
            '/chunks' => "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX-Long: a\r\n  b\r\n\r\n3\r\nabc\r\nA;x\r\n0123456789\r\n0\r\n\r\n",
            default => "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nX-Step: 2\r\n\r\n$request",
        });
        fclose($peer);
    }
    exit;
}
function show(...$values) { echo str_replace($GLOBALS['host'], 'HOST', json_encode($values, JSON_UNESCAPED_SLASHES)), "\n"; }
set_error_handler(fn($level, $message) => show($message));
function fetch($path, $options = [], $user = '') {
    $body = file_get_contents("http://$user{$GLOBALS['host']}$path", context: stream_context_create(['http' => $options]));
    show($body, http_get_last_response_headers());
}
fetch('');
fetch('/?q=1#part', ['user_agent' => 'Me', 'header' => ['A: 1', 'Connection: keep'], 'protocol_version' => 1.0], 'ann:a%40b@');
fetch('/', ['method' => 'POST', 'content' => 'a=1']);
fetch('/', ['method' => 'PUT']);
fetch('/', ['method' => 'POST']);
fetch('/a/moved', ['method' => 'POST', 'content' => '{}', 'header' => "Content-Type: application/json\r\nA: 1\r\n"]);
fetch('/a/moved', ['follow_location' => 0]);
fetch('/kept', ['method' => 'POST', 'content' => '{}', 'header' => 'Content-Type: application/json']);
fetch('/loop', ['max_redirects' => 2]);
fetch('/missing');
fetch('/missing', ['ignore_errors' => true]);
fetch('/chunks');
show(get_headers("http://$host/a/moved", true), get_headers("http://$host/missing"), get_headers('file.txt'));
$stream = fopen("http://$host/", 'r');
show(array_diff_key(stream_get_meta_data($stream), ['stream_type' => 0, 'unread_bytes' => 0]), ftell($stream), fopen("http://$host/", 'w'));
function local_headers($url) { return file_get_contents($url) && isset($http_response_header); }
show(local_headers("http://$host/"));
http_clear_last_response_headers();
show(http_get_last_response_headers());
$notices = [];
file_get_contents("http://$host/", context: stream_context_create([], ['notification' => function ($code, $severity, $text, $number, $done) use (&$notices) {
    $notices[$code] = $done > 0;
}]));
show($notices);
$listener = new class {
    public array $codes = [];
    private function hear($code) { $this->codes[$code] = true; }
    function context() { return stream_context_create([], ['notification' => [$this, 'hear']]); }
};
file_get_contents("http://$host/", context: $listener->context());
show($listener->codes);
posix_kill($child, SIGKILL);
pcntl_wait($status);
