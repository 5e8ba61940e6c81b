<?php
require __DIR__ . '/helpers.inc';

// Ports and the details of OpenSSL's errors differ between runs.
set_error_handler(function (int $level, string $message): void {
    if (error_reporting() & $level) echo "[$level] ", preg_replace(['/(127\.0\.0\.1|\.test):\d+/', '/\n.*/s', '~/\S*/zou\w+~'], ['$1', '', 'FILE'], $message), "\n";
});

/** Runs `$client` with the port of a server, in a child process, that hands each connection to `$serve`. */
function with_server(string $transport, array $options, callable $serve, callable $client): mixed
{
    $server = stream_socket_server("$transport://127.0.0.1:0", context: stream_context_create(['ssl' => $options]));
    $child = pcntl_fork();
    if ($child === 0) {
        error_reporting(0);
        pcntl_alarm(30);
        while (true) if ($connection = stream_socket_accept($server)) [$serve($connection), fclose($connection)];
    }
    try {
        return $client((int) explode(':', stream_socket_get_name($server, false))[1]);
    } finally {
        posix_kill($child, SIGKILL);
        pcntl_waitpid($child, $status);
    }
}

function read_head($connection): string
{
    for ($head = ''; trim($line = (string) fgets($connection)) !== ''; $head .= $line);
    return preg_replace('/:\d{4,}/', '', $head);
}
