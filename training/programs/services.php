<?php
// An application in the manner of frameworks: many files of classes, wired by reflection, with events and middleware.
namespace Training\Services;

require __DIR__ . '/common.inc';

const CLASSES = 300;

interface Handler { public function handle(Request $request, \Closure $next): Request; }

trait HasOptions
{
    private array $options = [];

    public function __get($name) { return $this->options[$name] ?? null; }
    public function __set($name, $value) { $this->options[$name] = $value; }
    public function __isset($name) { return isset($this->options[$name]); }
}

final class Request
{
    use HasOptions;

    public ?Request $previous = null;
    public ?Request $following = null;
    private array $headers = [];

    public function __construct(public readonly string $path, public \stdClass $body) {}

    public function header(string $name, string $default = ''): string { return $this->headers[strtolower($name)][0] ?? $default; }

    public function with(string $name, string|int|array $value): self
    {
        $copy = clone $this;
        $copy->headers[strtolower($name)] = array_map('strval', (array) $value);
        [$copy->previous, $this->following] = [$this, $copy];
        return $copy;
    }
}

final class Events
{
    private array $listeners = [];
    private \SplObjectStorage $seen;
    private \SplQueue $queue;

    public function __construct() { $this->clear(); }
    public function clear(): void { [$this->seen, $this->queue] = [new \SplObjectStorage(), new \SplQueue()]; }
    public function listen(string $name, callable $listener, int $priority = 0): void { $this->listeners[$name][$priority][] = $listener; }

    public function emit(string $name, object $subject): void
    {
        $this->seen[$subject] = spl_object_id($subject);
        $this->queue->enqueue(func_get_args());
        while (!$this->queue->isEmpty()) {
            [$name, $subject] = $this->queue->dequeue();
            foreach (array_merge(...$this->listeners[$name] ?? []) as $listener) {
                is_callable($listener) && call_user_func($listener, $subject);
            }
        }
    }
}

abstract class Service implements Handler
{
    protected const LIMIT = 3;
    protected static int $calls = 0;

    public function __construct(protected Events $events) {}
    public function __invoke(Request $request): void { static::$calls++; }

    public function handle(Request $request, \Closure $next): Request
    {
        $this->events->emit('before', $request);
        return $next($request);
    }
}

final class Container
{
    private array $instances = [];

    public function get(string $name): object
    {
        if (isset($this->instances[$name]) || !class_exists($name)) {
            return $this->instances[$name] ?? throw new \InvalidArgumentException("No service \"$name\"");
        }
        $class = new \ReflectionClass($name);
        $arguments = [];
        foreach ($class->getConstructor()?->getParameters() ?? [] as $parameter) {
            $type = $parameter->getType();
            $arguments[$parameter->getName()] = $type->isBuiltin() ? $parameter->getDefaultValue() : $this->get($type->getName());
        }
        return $this->instances[$name] = $class->newInstanceArgs($arguments);
    }
}

function source_of(int $n): string
{
    $methods = implode('', times(mt_rand(1, 6), fn($m) => strtr(pick([
        <<<'PHP'
            /**
             * Gives the value of an option, or a default.
             *
             * @throws \InvalidArgumentException if the name is empty
             */
            public function METHOD(?string $name = 'KEY', array $options = []): ?string
            {
                if (null === $name || '' === trim($name)) {
                    throw new \InvalidArgumentException(sprintf('The option "%s" of "%s" is not valid.', $name, static::class));
                }
                $options = array_merge(self::DEFAULTS, $options, ['KEY' => $this->label, 'count' => \count($this->values)]);

                return isset($options[$name]) ? (string) $options[$name] : null;
            }

        PHP,
        <<<'PHP'
            public function METHOD(int $limit = self::LIMIT): array
            {
                // Only the first few are of interest.
                $found = [];
                foreach ($this->values as $key => $value) {
                    if ($value instanceof Handler || !\is_string($key)) {
                        continue;
                    } elseif (\count($found) >= $limit && 0 !== strpos($key, 'KEY')) {
                        break;
                    }
                    $found[] = "{$this->label}: $key";
                }

                return array_filter($found, function ($line) use ($limit) { return \strlen($line) > $limit; });
            }

        PHP,
        <<<'PHP'
            /** @return $this */
            public function METHOD($value = true)
            {
                $this->values['KEY'] = \is_object($value) ? get_object_vars($value) : $value;

                return $this;
            }

        PHP,
    ]), ['METHOD' => "step$m", 'KEY' => identifier()])));
    $helper = $n ? 'private Service' . mt_rand(0, $n - 1) . ' $helper, ' : '';
    $key = identifier();
    return <<<PHP
        <?php

        namespace App\Services;

        use Training\Services\{Events, Handler, Request, Service};

        class Service$n extends Service implements \Countable
        {
            private const DEFAULTS = ['$key' => $n, 'strict' => false, 'paths' => ['src', 'lib$n']];

            /** @var array<string, mixed> */
            protected \$values = [];

            public function __construct(Events \$events, {$helper}private string \$label = 'service $n')
            {
                parent::__construct(\$events);
                \$events->listen('$key', \$this, $n % 3);
            }

            public function count(): int { return \count(\$this->values); }

            public function handle(Request \$request, \Closure \$next): Request
            {
                \$request->$key = \$request->body->$key ?? \$this->step1();
                if (isset(\$request->user_id) && property_exists(\$request->body, 'forbidden')) {
                    throw new \RuntimeException('Refused by ' . \$this->label, 403);
                }

                return parent::handle(\$request->with('X-Seen', [$n, \$request->header('Accept', '*/*')]), \$next);
            }

        $methods}

        PHP;
}

// The second load of each file is by a new process, which finds it in the cache.
$folder = $argv[1] ?? sys_get_temp_dir() . '/zou-training-' . getmypid();
spl_autoload_register(function (string $class) use ($folder) {
    $file = "$folder/" . strtr(substr($class, strrpos($class, '\\') + 1), '\\', '/') . '.php';
    is_file($file) && require $file;
});
if ($argc == 1) {
    mkdir($folder);
    times(CLASSES, fn($n) => file_put_contents("$folder/Service" . --$n . '.php', source_of($n)));
}
for ($round = 0; $round < ($argc == 1 ? 12 : 1); $round++) {
    $container = new Container();
    $services = times(CLASSES, fn($n) => $container->get('App\Services\Service' . ($n - 1)));
    $events = $container->get(Events::class);
    $events->listen('before', static fn(Request $request) => $request->visits += 1);
    foreach ($services as $service) {
        foreach (preg_grep('/^step/', get_class_methods($service)) as $method) {
            $service->$method();
        }
    }
    for ($visit = 0; $visit < ($argc == 1 ? 500 : 40); $visit++) {
        $chain = array_reduce(
            times(8, fn() => $services[mt_rand(0, mt_rand(0, 3) ? 12 : CLASSES - 1)]),
            fn(\Closure $next, Handler $handler) => fn(Request $request) => $handler->handle($request, $next),
            fn(Request $request) => $request->with('Status', 200),
        );
        try {
            $answer = $chain(new Request("/page/$visit", (object) [identifier() => word(), pick(['forbidden', 'a', 'b', 'c']) => 1]));
            $events->emit(identifier(), $answer);
            echo $answer->header('status'), $answer->visits;
        } catch (\RuntimeException $error) {
            echo $error->getCode(), $error->getMessage(), $error->getLine();
        }
        $events->clear();
    }
}
if ($argc == 1) {
    times(5, fn() => passthru(implode(' ', array_map(escapeshellarg(...), [PHP_BINARY, '-n', __FILE__, $folder]))));
    foreach (glob("$folder/*.php") as $file) {
        echo count(token_get_all(file_get_contents($file))), unlink($file);
    }
    rmdir($folder);
}
