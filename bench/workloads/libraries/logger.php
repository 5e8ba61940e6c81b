<?php
// Logs the requests of a web application through Monolog's processors, handlers and formatters.
// Needs: php-monolog

use Monolog\Formatter\{HtmlFormatter, JsonFormatter, LineFormatter};
use Monolog\Handler\{BufferHandler, FilterHandler, FingersCrossedHandler, StreamHandler};
use Monolog\Logger;
use Monolog\Processor\{PsrLogMessageProcessor, TagProcessor};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Monolog/autoload.php';

const REQUESTS = 15000;

final class Account implements JsonSerializable
{
    public function __construct(private int $id, private string $name) {}

    public function jsonSerialize(): array { return ['id' => $this->id, 'name' => $this->name]; }
    public function __toString(): string { return "$this->name#$this->id"; }
}

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function serve(int $request, Logger $web, Logger $database): void
{
    $account = new Account(mt_rand(1, 5000), pick(['ann', 'Björn', 'chloé', 'dev "ops"']));
    $web->info('{method} {path}', ['method' => pick(['GET', 'POST']), 'path' => '/orders/' . mt_rand(1, 9999), 'headers' => ['accept' => ['text/html', '*/*']]]);
    $web->debug('Signed in as {account}', ['account' => $account, 'roles' => ['user', pick(['editor', 'admin'])]]);
    for ($i = mt_rand(1, 6); $i > 0; $i--) {
        $milliseconds = mt_rand(1, 4000) / 16;
        $database->log($milliseconds > 240 ? 'warning' : 'debug', 'Query took {ms} ms', [
            'ms' => $milliseconds,
            'sql' => "SELECT *\nFROM " . pick(['orders', 'items', 'users']) . ' WHERE id = ? AND state = ?',
            'bindings' => [mt_rand(1, 9999), pick(['open', null, true])],
        ]);
    }
    if ($request % 12 === 0) {
        $web->error('Payment of {total} failed for {account}', ['total' => mt_rand(100, 99999) / 100, 'account' => $account, 'reason' => '<declined>']);
    }
    $web->notice('Answered', ['status' => pick([200, 200, 302, 404]), 'bytes' => mt_rand(200, 90000)]);
}

mt_srand(24);
$sinks = array_map(fn() => fopen('php://memory', 'w+'), range(0, 2));
$web = new Logger('web', timezone: new DateTimeZone('UTC'));
$web->pushHandler(new FingersCrossedHandler((new StreamHandler($sinks[0]))->setFormatter(new JsonFormatter()), Logger::ERROR));
$web->pushHandler(new BufferHandler((new StreamHandler($sinks[1]))->setFormatter(new LineFormatter()), 50, flushOnOverflow: true));
$web->pushHandler(new FilterHandler((new StreamHandler($sinks[2]))->setFormatter(new HtmlFormatter()), Logger::WARNING));
$web->pushProcessor(new PsrLogMessageProcessor());
$web->pushProcessor(new TagProcessor(['shop', 'eu']));
$web->pushProcessor(function (array $record) use (&$request): array {
    $record['datetime'] = $record['datetime']->setTimestamp(1700000000 + $request)->setTime(12, 0, $request % 3600, $request);
    $record['extra']['request'] = sprintf('%08x', $request);
    return $record;
});
$database = $web->withName('database');

$digest = hash_init('md5');
$bytes = 0;
for ($request = 0; $request < REQUESTS; $request++) {
    serve($request, $web, $database);
    $web->reset();
    foreach ($sinks as $sink) {
        rewind($sink);
        $bytes += hash_update_stream($digest, $sink);
        ftruncate($sink, 0);
        rewind($sink);
    }
}
printf("%d bytes %s\n", $bytes, hash_final($digest));
