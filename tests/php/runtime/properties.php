<?php
function attempt(Closure $action) {
    try { var_dump($action()); } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
class Account {
    public private(set) int $balance = 0;
    public string $name { get => ucfirst($this->name); set => trim($value); }
    public bool $isEmpty { get => $this->balance === 0; }
    public ?int $limit = null;
    public int|string $code = 1;
    public int $lazy;
    function __construct(public readonly array $tags) { unset($this->lazy); }
    function __get($name) { echo "get $name\n"; return $this->$name = 7; }
    function with(array $tags) { return clone($this, ['tags' => $tags]); }
}
$account = new Account(['a']);
$account->name = ' ada ';
attempt(fn() => $account->name);
attempt(fn() => $account->isEmpty = true);
attempt(fn() => $account->balance++);
attempt(fn() => $account->tags[] = 'b');
attempt(fn() => $account->with(['c'])->tags);
attempt(fn() => $account->lazy + $account->lazy);

// A reference takes on the types of the properties that hold it, for as long as they do.
$shared = &$account->limit;
attempt(function () use (&$shared) { return $shared = '12'; });
$account->code = &$shared;
attempt(function () use (&$shared) { return $shared = '13'; });
unset($account);
attempt(function () use (&$shared) { return $shared = []; });
