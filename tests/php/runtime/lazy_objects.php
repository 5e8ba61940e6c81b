<?php
// Ghosts and proxies, at sites that have grown hot on ordinary objects.
class Account {
    public int $balance;
    public array $log = [];
    public function __construct(public readonly string $owner) { $this->balance = 10; }
    public function set(int $balance): void { $this->balance = $balance; }
    public function add(int $amount): int { $this->log[] = $amount; return $this->balance += $amount; }
    public function __destruct() { if ($this->owner !== 'plain') echo "closing $this->owner\n"; }
}

$class = new ReflectionClass(Account::class);
$made = 0;
$sum = 0;
for ($i = 0; $i < 1000; $i++) {
    $account = match (true) {
        $i < 900 => new Account('plain'),
        $i % 2 === 0 => $class->newLazyGhost(function (Account $ghost) use (&$made) { $made++; $ghost->__construct('plain'); }),
        default => $class->newLazyProxy(function () use (&$made) { $made++; return new Account('plain'); }),
    };
    $account->set($i);
    $sum += $account->add(1) + count($account->log);
}
echo "$made $sum\n";

$ghost = $class->newLazyGhost(function (Account $ghost) { $ghost->balance = 1; throw new Exception('offline'); });
$class->getProperty('owner')->setRawValueWithoutLazyInitialization($ghost, 'ghost');
try {
    $ghost->add(1);
} catch (Exception $error) {
    echo $error->getMessage(), ' ', json_encode((array) $ghost), ' ', json_encode($class->isUninitializedLazyObject($ghost)), "\n";
}
unset($error, $ghost);

$proxy = $class->newLazyProxy(fn() => new Account('real'));
print_r($proxy);
$copy = clone $proxy;
$copy->add(5);
echo json_encode([$proxy, $copy]), ' ', serialize($copy), "\n";
print_r($proxy);
$class->resetAsLazyGhost($proxy, fn(Account $ghost) => $ghost->__construct('second'));
echo $proxy->owner, "\n";
unset($proxy, $copy);

$cycle = $class->newLazyGhost(function () use (&$cycle) {});
$watch = WeakReference::create($cycle);
unset($cycle);
gc_collect_cycles();
var_dump($watch->get());
