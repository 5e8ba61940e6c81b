<?php
// A small language: a scanner, a parser, a tree of objects, visitors and an evaluator.
namespace Training\Language;

require __DIR__ . '/common.inc';

enum Kind { case Number; case Name; case Text; case Symbol; case End; }

final class Token
{
    public function __construct(public readonly Kind $kind, public readonly string $text, public readonly int $line) {}

    public function is(string ...$texts): bool { return $this->kind === Kind::Symbol && in_array($this->text, $texts, true); }
}

class Scanner
{
    private const LETTERS = 'abcdefghijklmnopqrstuvwxyz_';

    protected $at = 0;
    protected $line = 1;

    public function __construct(protected string $source) {}

    public function tokens(): array
    {
        $tokens = [];
        for ($length = strlen($this->source); $this->at < $length;) {
            $char = $this->source[$this->at];
            if ($char === ' ' || $char === "\n") {
                $this->line += (int) (ord($char) == 10);
                ++$this->at;
            } elseif (ctype_digit($char) && preg_match('/\G\d+(\.\d+)?/', $this->source, $match, 0, $this->at)) {
                $tokens[] = $this->take(Kind::Number, strlen($match[0]));
            } elseif ($char === '"') {
                $tokens[] = $this->take(Kind::Text, strpos($this->source, '"', $this->at + 1) - $this->at + 1);
            } else {
                $letters = strspn($this->source, self::LETTERS, $this->at);
                $tokens[] = $this->take($letters ? Kind::Name : Kind::Symbol, max($letters, 1));
            }
        }
        return array_merge($tokens, [new Token(Kind::End, '', $this->line)]);
    }

    private function take(Kind $kind, int $size): Token
    {
        $text = substr($this->source, $this->at, $size);
        $this->at += $size;
        return new Token($kind, $text, $this->line);
    }
}

abstract class Node implements \IteratorAggregate
{
    protected array $attributes = [];

    public function set(string $name, $value): static { $this->attributes[$name] = $value; return $this; }
    public function get(string $name, $default = null) { return array_key_exists($name, $this->attributes) ? $this->attributes[$name] : $default; }
    public function parts(): array { return []; }
    public function getIterator(): \Iterator { return new \ArrayIterator($this->parts()); }
    public function type(): string { return substr(strrchr(static::class, '\\'), 1); }
    abstract public function evaluate(array &$variables): mixed;
}

final class Constant extends Node
{
    public function __construct(public mixed $value) {}
    public function evaluate(array &$variables): mixed { return $this->value; }
}

final class Variable extends Node
{
    public function __construct(public string $name) {}
    public function evaluate(array &$variables): mixed { return $variables[$this->name] ??= strlen($this->name); }
}

final class Call extends Node
{
    public function __construct(public string $name, public array $arguments) {}
    public function parts(): array { return ['arguments']; }

    public function evaluate(array &$variables): mixed
    {
        $values = [];
        foreach ($this->arguments as $argument) {
            $values[] = $argument->evaluate($variables);
        }
        return call_user_func_array($this->name, $values);
    }
}

final class Binary extends Node
{
    public function __construct(public string $operator, public Node $left, public Node $right) {}
    public function parts(): array { return ['left', 'right']; }

    public function evaluate(array &$variables): mixed
    {
        [$left, $right] = [$this->left->evaluate($variables), $this->right->evaluate($variables)];
        if (!is_numeric($left) || !is_numeric($right)) {
            throw new \DomainException(sprintf('Cannot use %s on %s in line %d', $this->operator, gettype($left), $this->get('line')));
        }
        switch ($this->operator) {
            case '+': return $left + $right;
            case '-': return $left - $right;
            case '*': return $left * $right;
            case '/': return $right != 0 ? $left / $right : 0;
            default: return (int) ($left < $right);
        }
    }
}

final class Parser
{
    private static array $powers = ['<' => 1, '+' => 2, '-' => 2, '*' => 3, '/' => 3];
    private int $next = 0;

    public function __construct(private array $tokens) {}

    public function expression(int $least = 1): Node
    {
        $node = $this->primary();
        while (isset(self::$powers[($token = $this->peek())->text]) && self::$powers[$token->text] >= $least) {
            $this->next++;
            $node = (new Binary($token->text, $node, $this->expression(self::$powers[$token->text] + 1)))->set('line', $token->line);
        }
        return $node;
    }

    private function peek(): ?Token { return $this->tokens[$this->next] ?? null; }

    private function primary(): Node
    {
        $token = $this->tokens[$this->next++];
        return match ($token->kind) {
            Kind::Number => new Constant($token->text + 0),
            Kind::Text => new Constant(trim($token->text, '"')),
            Kind::Name => $this->peek()?->is('(') ? new Call(strtolower($token->text), $this->arguments(1)) : new Variable($token->text),
            Kind::Symbol => $this->arguments(0)[0],
        };
    }

    private function arguments(int $skipped): array
    {
        $this->next += $skipped;
        $nodes = [];
        do {
            array_push($nodes, $this->expression());
        } while (!$this->tokens[$this->next++]->is(')', ']'));
        return $nodes;
    }
}

interface Visitor { public function leave(Node $node): ?Node; }

final class Folder implements Visitor
{
    public function leave(Node $node): ?Node
    {
        $isConstant = $node instanceof Binary && $node->left instanceof Constant && $node->right instanceof Constant;
        return $isConstant && $node->operator === '+' ? new Constant((float) $node->left->value + (float) $node->right->value) : null;
    }
}

final class Census implements Visitor
{
    public array $counts = [];

    public function leave(Node $node): ?Node
    {
        $this->counts[get_class($node)] = ($this->counts[$node::class] ?? 0) + iterator_count($node) + 1;
        return null;
    }
}

final class Printer
{
    public function print(Node $node): string { return $this->{'print' . $node->type()}($node); }
    protected function printConstant(Constant $node) { return is_string($node->value) ? '"' . addslashes($node->value) . '"' : (string) $node->value; }
    protected function printVariable(Variable $node) { return '$' . $node->name; }
    protected function printCall(Call $node) { return $node->name . '(' . implode(', ', array_map([$this, 'print'], $node->arguments)) . ')'; }
    protected function printBinary(Binary $node) { return "({$this->print($node->left)} $node->operator {$this->print($node->right)})"; }
}

function traverse(Node $node, Visitor ...$visitors): Node
{
    $node = clone $node;
    foreach ($node->parts() as $name) {
        $part = &$node->$name;
        $part = is_array($part) ? array_map(static fn($item) => traverse($item, ...$visitors), $part) : traverse($part, ...$visitors);
        unset($part);
    }
    foreach ($visitors as $visitor) {
        $node = $visitor->leave($node) ?? $node;
    }
    return $node;
}

function source(int $depth): string
{
    return match (mt_rand($depth > 3 ? 3 : 0, $depth ? 7 : 2)) {
        0 => pick([mt_rand(0, 999), mt_rand(0, 9), mt_rand(1, 99) . '.25']) . '',
        1 => identifier(),
        2 => mt_rand(0, 40) ? 'strlen("' . sentence(3) . '")' : '"text"',
        3, 4, 5 => source($depth - 1) . pick([' + ', ' - ', ' * ', "\n / ", ' < ']) . source($depth - 1),
        6 => '(' . source($depth - 1) . ')',
        7 => pick(['min', 'max']) . '(' . source($depth - 1) . ', ' . source($depth - 1) . ')',
    };
}

$census = new Census();
$kept = [];
foreach (range(1, 4000) as $round) {
    $tree = traverse((new Parser((new Scanner(source(6)))->tokens()))->expression(), new Folder(), $census);
    $kept[$round % 500] = $tree;
    $variables = [];
    try {
        echo (new Printer())->print($tree), ' = ', round((float) $tree->evaluate($variables), 2), PHP_EOL;
    } catch (\LogicException $error) {
        echo $error->getMessage(), "\n";
    } finally {
        ksort($variables);
    }
}
print_r($census->counts);
