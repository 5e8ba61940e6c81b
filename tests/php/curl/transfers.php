<?php
require __DIR__ . '/../openssl/server.inc';

// No proxy of the environment is to be asked.
putenv('no_proxy=*');

/** Answers with the request, or as its path asks. */
function serve($connection): void
{
    $head = read_head($connection);
    if (str_contains($head, 'Expect:')) fwrite($connection, "HTTP/1.1 100 Continue\r\n\r\n");
    if (str_contains($head, 'chunked')) {
        for ($body = ''; $size = hexdec(trim(fgets($connection))); fgets($connection)) $body .= stream_get_contents($connection, $size);
        fgets($connection);
    } else {
        $body = preg_match('/Content-Length: (\d+)/', $head, $size) ? stream_get_contents($connection, (int) $size[1]) : '';
    }
    $text = preg_replace('/-{20,}\w+/', '--', $head . $body);
    [$status, $text] = match (explode(' ', $head)[1] ?? '') {
        '/short' => ['200 OK', 'short'],
        '/large' => ['200 OK', str_repeat('a', 200000)],
        '/moved' => ["307 Moved\r\nLocation: /", ''],
        '/cookie' => ["200 OK\r\nSet-Cookie: a=b", ''],
        '/missing' => ['404 Not Found', ''],
        default => ['200 OK', $text],
    };
    fwrite($connection, "HTTP/1.1 $status\r\nConnection: close\r\nContent-Length: " . strlen($text) . "\r\n\r\n$text");
}

function handle(string $path, array $options = []): CurlHandle
{
    curl_setopt_array($handle = curl_init($GLOBALS['origin'] . $path), array_replace([CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => 20], $options));
    return $handle;
}
function fetch(string $path, array $options = []): array
{
    return [curl_exec($handle = handle($path, $options)), curl_errno($handle)];
}
function finish(CurlMultiHandle $multi): void
{
    while (curl_multi_exec($multi, $running) === CURLM_OK && $running) curl_multi_select($multi, 0.05);
}

with_server('tcp', [], serve(...), function (int $port) {
    $GLOBALS['origin'] = "http://127.0.0.1:$port";
    show('get', fn () => fetch('/a?b', [CURLOPT_USERAGENT => 'me', CURLOPT_HTTPHEADER => ['X-A: 1', 'Accept:'], CURLOPT_USERPWD => 'a:b']));
    show('printed', fn () => fetch('/short', [CURLOPT_RETURNTRANSFER => false, CURLOPT_HEADER => true]));
    show('large', fn () => strlen(fetch('/large')[0]));
    show('post', fn () => [fetch('/', [CURLOPT_POSTFIELDS => "a=\0b"]), fetch('/', [CURLOPT_POSTFIELDS => []]), fetch('/', [CURLOPT_CUSTOMREQUEST => 'PATCH', CURLOPT_POSTFIELDS => 5])]);
    $fields = ['a' => 1, 'b' => ['x', 'y'], 7 => new CURLFile(temporary('file'), 'text/plain', 'f.txt'), 's' => new CURLStringFile('string', 's.bin')];
    show('form', fn () => fetch('/moved', [CURLOPT_POSTFIELDS => $fields, CURLOPT_FOLLOWLOCATION => true]));
    show('wrapped file', fn () => fetch('/', [CURLOPT_POSTFIELDS => ['a' => curl_file_create('data:,text', null, 'a')]]));
    show('no file', fn () => fetch('/', [CURLOPT_POSTFIELDS => ['a' => new CURLFile('/no/such/file')]]));
    show('clone', function () use ($fields) {
        $original = handle('/', [CURLOPT_POSTFIELDS => $fields, CURLOPT_HTTPHEADER => ['X-A: 1'], CURLOPT_PRIVATE => [1]]);
        [$text, $clone, $copy, $original] = [curl_exec($original), clone $original, curl_copy_handle($original), null];
        return [curl_exec($clone) === $text, curl_exec($copy) === $text, curl_getinfo($copy, CURLINFO_PRIVATE)];
    });
    show('failure', fn () => [curl_exec($handle = handle('/missing', [CURLOPT_FAILONERROR => true])), curl_errno($handle), curl_error($handle), curl_getinfo($handle, CURLINFO_HTTP_CODE)]);
    show('information', function () {
        curl_exec($handle = handle('/short', [CURLINFO_HEADER_OUT => true]));
        $all = curl_getinfo($handle);
        return [array_map(get_debug_type(...), $all), strtok($all['request_header'], "\r"), $all['size_download'], $all['scheme'], $all['primary_ip'], curl_getinfo($handle, CURLINFO_SIZE_DOWNLOAD_T),
            curl_getinfo($handle, CURLINFO_CONTENT_TYPE), curl_getinfo($handle, CURLINFO_PRIVATE), curl_getinfo($handle, 0)];
    });
    show('files', function () {
        [$in, $body, $headers, $log] = [fopen(temporary('upload'), 'r'), fopen('php://temp', 'w+'), tmpfile(), tmpfile()];
        $outcome = fetch('/', [CURLOPT_UPLOAD => true, CURLOPT_INFILE => $in, CURLOPT_INFILESIZE => 6, CURLOPT_FILE => $body, CURLOPT_WRITEHEADER => $headers, CURLOPT_STDERR => $log, CURLOPT_VERBOSE => true]);
        array_map(rewind(...), [$body, $headers, $log]);
        return [$outcome, stream_get_contents($body), stream_get_contents($headers), str_contains(stream_get_contents($log), '> PUT / HTTP')];
    });
    show('closed file', function () {
        $handle = handle('/short', [CURLOPT_FILE => $file = tmpfile()]);
        fclose($file);
        return curl_exec($handle);
    });
    show('callbacks', function () {
        [$seen, $pieces] = [[], ['one', 'two']];
        $note = function (CurlHandle $handle, string $text) use (&$seen) { return strlen($seen[] = $text); };
        $outcome = fetch('/', [CURLOPT_WRITEFUNCTION => $note, CURLOPT_HEADERFUNCTION => $note, CURLOPT_UPLOAD => true,
            CURLOPT_READFUNCTION => function ($handle, $file, int $size) use (&$pieces) { return (string) array_shift($pieces); },
            CURLOPT_PREREQFUNCTION => function ($handle, string $address) use (&$seen) { $seen[] = $address; return CURL_PREREQFUNC_OK; }]);
        return [$outcome, $seen];
    });
    foreach ([CURLOPT_PROGRESSFUNCTION, CURLOPT_XFERINFOFUNCTION] as $option)
        show('progress', fn () => fetch('/large', [CURLOPT_NOPROGRESS => false, $option => fn ($handle, int $size, int $done) => $done > 0, CURLOPT_HEADERFUNCTION => null]));
    show('debug', function () {
        $kinds = [];
        fetch('/short', [CURLOPT_VERBOSE => true, CURLOPT_DEBUGFUNCTION => function ($handle, int $kind) use (&$kinds) { $kinds[$kind] = $kind; }]);
        return array_values($kinds);
    });
    show('refused', fn () => [fetch('/short', [CURLOPT_WRITEFUNCTION => fn () => 1]), fetch('/short', [CURLOPT_PREREQFUNCTION => fn () => CURL_PREREQFUNC_ABORT])]);
    show('thrown', fn () => fetch('/short', [CURLOPT_HEADERFUNCTION => fn () => throw new Exception('mine')]));
    show('wrong answer', fn () => fetch('/short', [CURLOPT_PREREQFUNCTION => fn () => 'a']));
    show('reset within', fn () => fetch('/short', [CURLOPT_WRITEFUNCTION => fn ($handle) => curl_reset($handle)]));
    show('changed within', fn () => fetch('/short', [CURLOPT_HTTPHEADER => ['A: b'], CURLOPT_HEADERFUNCTION => fn ($handle, $line) =>
        curl_setopt_array($handle, [CURLOPT_HTTPHEADER => [], CURLOPT_HEADERFUNCTION => null]) ? strlen($line) : 0]));
    show('reset', function () {
        curl_reset($handle = handle('/short', [CURLOPT_PRIVATE => 1]));
        return [curl_exec($handle), curl_error($handle), curl_getinfo($handle, CURLINFO_PRIVATE)];
    });
    show('multi', function () {
        $multi = curl_multi_init();
        $handles = [handle('/short'), handle('/missing', [CURLOPT_FAILONERROR => true])];
        $added = array_map(fn ($handle) => curl_multi_add_handle($multi, $handle), [...$handles, $handles[0]]);
        $error = curl_multi_strerror(curl_multi_errno($multi));
        finish($multi);
        for ($results = []; $news = curl_multi_info_read($multi, $left);) $results[array_search($news['handle'], $handles, true)] = [$news['msg'], $news['result'], curl_errno($news['handle'])];
        ksort($results);
        return [$added, $error, $results, array_map(curl_multi_getcontent(...), [...$handles, curl_init()]), curl_multi_get_handles($multi) === $handles,
            curl_multi_remove_handle($multi, $handles[0]), count(curl_multi_get_handles($multi)), curl_multi_close($multi), curl_multi_get_handles($multi), curl_exec($handles[0])];
    });
    show('paused', function () {
        $text = null;
        curl_multi_add_handle($multi = curl_multi_init(), $handle = handle('/short', [CURLOPT_WRITEFUNCTION => function ($handle, $bytes) use (&$text) {
            [$is_first, $text] = [$text === null, $text === null ? '' : $bytes];
            return $is_first ? CURL_WRITEFUNC_PAUSE : strlen($bytes);
        }]));
        while ($text === null) [curl_multi_exec($multi, $running), curl_multi_select($multi, 0.05)];
        return [curl_pause($handle, CURLPAUSE_CONT), finish($multi), $text];
    });
    show('share', function () {
        curl_share_setopt($share = curl_share_init(), CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
        [$first, $second, $share] = [handle('/cookie', [CURLOPT_SHARE => $share, CURLOPT_COOKIEFILE => '']), handle('/', [CURLOPT_SHARE => $share, CURLOPT_COOKIEFILE => '']), null];
        return [curl_exec($first), curl_exec($second), curl_getinfo($second, CURLINFO_COOKIELIST),
            fetch('/short', [CURLOPT_SHARE => $lasting = curl_share_init_persistent([CURL_LOCK_DATA_CONNECT, CURL_LOCK_DATA_DNS, 3])]), $lasting->options];
    });
    // It is still under way, and in a cycle, when the script ends.
    $GLOBALS['unfinished'] = $multi = curl_multi_init();
    curl_multi_add_handle($multi, handle('/large', [CURLOPT_WRITEFUNCTION => fn ($handle, $bytes) => $multi ? strlen($bytes) : 0]));
    curl_multi_exec($multi, $running);
});

// The server uses zou's own OpenSSL, and the client that of libcurl.
$authority = identity('Authority', 'authority');
with_server('tls', ['local_cert' => temporary(implode(identity('server.test', 'server', $authority)))], serve(...), function (int $port) use ($authority) {
    $GLOBALS['origin'] = "https://127.0.0.1:$port";
    show('https', fn () => [fetch('/short'), fetch('/short', [CURLOPT_CAINFO => temporary($authority[0])]), fetch('/short', [CURLOPT_SSL_VERIFYPEER => false])]);
    show('certificates', fn () => [curl_exec($handle = handle('/short', [CURLOPT_CAINFO_BLOB => $authority[0], CURLOPT_CERTINFO => true])),
        openssl_x509_parse(curl_getinfo($handle, CURLINFO_CERTINFO)[0]['Cert'])['name']]);
});
