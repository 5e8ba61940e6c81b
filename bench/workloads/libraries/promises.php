<?php
// Crawls a simulated site with Guzzle's promises: chains, retries, coroutines and a limit on concurrency.
// Needs: php-guzzlehttp-promises

use GuzzleHttp\Promise\{Coroutine, Create, Each, Promise, PromiseInterface, Utils};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'GuzzleHttp/Promise/autoload.php';

const CRAWLS = 270;
const PAGES = 100;

/** Answers each request after a while on a clock of its own, and fails now and then. */
final class Network
{
    public int $now = 0;
    private int $sent = 0;
    private SplPriorityQueue $pending;

    public function __construct() { $this->pending = new SplPriorityQueue(); }

    public function get(string $path): PromiseInterface
    {
        $promise = new Promise();
        $due = $this->now + mt_rand(1, 200);
        $this->pending->insert([$due, $path, $promise], -($due * 1000000 + $this->sent++));
        return $promise;
    }

    public function run(): void
    {
        for (Utils::queue()->run(); !$this->pending->isEmpty(); Utils::queue()->run()) {
            [$this->now, $path, $promise] = $this->pending->extract();
            if (mt_rand(0, 9) === 0) {
                $promise->reject(new RuntimeException("$path timed out"));
            } else {
                $promise->resolve(['path' => $path, 'size' => mt_rand(100, 9000), 'assets' => mt_rand(1, 4)]);
            }
        }
    }
}

function fetch(Network $network, string $path, int $retries = 1): PromiseInterface
{
    return $network->get($path)
        ->then(fn(array $response) => $response + ['received' => $network->now])
        ->otherwise(fn(Throwable $error) => $retries ? fetch($network, $path, $retries - 1) : Create::rejectionFor($error));
}

function visit(Network $network, int $number): PromiseInterface
{
    return Coroutine::of(function () use ($network, $number) {
        $page = yield fetch($network, "/page/$number");
        $assets = yield Utils::settle(array_map(fn($n) => fetch($network, "/asset/$number/$n"), range(1, $page['assets'])));
        try {
            $mirror = yield Utils::any([$network->get("/eu/$number"), $network->get("/us/$number")]);
        } catch (RuntimeException) {
            $mirror = ['path' => 'none'];
        }
        yield sprintf('%s %d %s', $page['path'], array_sum(array_column(array_column($assets, 'value'), 'size')), $mirror['path']);
    });
}

mt_srand(29);
$digest = hash_init('md5');
$failed = 0;
for ($crawl = 0; $crawl < CRAWLS; $crawl++) {
    $network = new Network();
    $visits = (function () use ($network) {
        for ($number = 0; $number < PAGES; $number++) {
            yield $number => visit($network, $number);
        }
    })();
    Each::ofLimit(
        $visits,
        8,
        fn(string $summary) => hash_update($digest, $summary),
        function (Throwable $error) use ($digest, &$failed) {
            hash_update($digest, $error->getMessage());
            $failed++;
        },
    )->then(fn() => hash_update($digest, "done at $network->now"));
    $network->run();
}
printf("%d failed %s\n", $failed, hash_final($digest));
