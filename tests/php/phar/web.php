<?php
require __DIR__ . '/common.inc';

$phar = new Phar('site.phar.php');
$phar['index.php'] = '<?php echo json_encode([__FILE__, $_SERVER["SCRIPT_NAME"], $_SERVER["REQUEST_URI"], $_SERVER["PHAR_REQUEST_URI"]], JSON_UNESCAPED_SLASHES);';
$phar['style.css'] = 'b {}';
$phar['data.bin'] = 'bytes';
$phar['page.run'] = '<?php echo 1 + 1;';
$phar->setStub('<?php $_SERVER; Phar::mungServer(["SCRIPT_NAME", "REQUEST_URI"]);
    Phar::webPhar(null, null, null, ["run" => Phar::PHP], fn($path) => $path == "/secret" ? false : $path); __HALT_COMPILER();');

$probe = stream_socket_server('tcp://127.0.0.1:0');
$address = stream_socket_get_name($probe, false);
fclose($probe);
$server = proc_open([PHP_BINARY, '-n', '-S', $address], [['file', '/dev/null', 'r'], ['file', '/dev/null', 'w'], ['file', '/dev/null', 'w']], $pipes);
for ($tries = 0; $tries < 3000 && !@stream_socket_client("tcp://$address"); $tries++) usleep(10000);
$context = stream_context_create(['http' => ['ignore_errors' => true, 'follow_location' => false]]);
foreach (['/', '/index.php', '/style.css', '/data.bin', '/page.run', '/none', '/secret'] as $path) {
    $body = file_get_contents("http://$address/site.phar.php$path", false, $context);
    echo $path, ' ', implode(' | ', preg_grep('/^(HTTP|Content-type|Location)/i', http_get_last_response_headers())), "\n$body\n";
}
proc_terminate($server);
proc_close($server);
