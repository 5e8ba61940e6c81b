<?php
namespace Shop;

#[\Attribute(\Attribute::TARGET_METHOD)]
class Route { function __construct(public string $path, public array $methods = []) {} }

enum Size: string { case Small = "s"; const DEFAULT = self::Small; }

/** An item. */
abstract class Item implements \Countable {
    final protected const int LIMIT = 3;
    public private(set) ?Size $size = Size::DEFAULT;
    public string $label { get => ucfirst($this->label); }
    private static array $made = [];

    #[Route("/item", methods: ["GET"])]
    function show((\Countable&\Traversable)|null $list, int &$limit = self::LIMIT, iterable ...$rest): static {}
}

class Book extends Item { function count(): int { static $calls = 0; return ++$calls; } }

echo preg_replace('/@@ .* (\d+ ?- ?\d+)/', '@@ $1', new \ReflectionClass(Item::class) . new \ReflectionEnum(Size::class));

$method = new \ReflectionMethod(Book::class, "show");
print_r($method->getAttributes()[0]->newInstance());
[$list, $limit] = $method->getParameters();
echo implode(" or ", $list->getType()->getTypes()), "; {$limit->getDefaultValueConstantName()} is {$limit->getDefaultValue()}\n";

$book = (new \ReflectionClass(Book::class))->newInstance();
$label = new \ReflectionProperty($book, "label");
$label->setRawValue($book, "quiet");
$count = new \ReflectionMethod($book, "count");
var_dump($label->getValue($book), $label->getRawValue($book), $count->invoke($book), $count->getStaticVariables());
