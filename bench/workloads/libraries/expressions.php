<?php
// Parses the pricing rules of a shop with Symfony's ExpressionLanguage, and evaluates them on many orders.
// Needs: php-symfony-expression-language

use Symfony\Component\ExpressionLanguage\{ExpressionFunction, ExpressionLanguage};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Symfony/Component/ExpressionLanguage/autoload.php';

const CAMPAIGNS = 100;
const RULES = 40;
const ORDERS = 60;

final class Customer
{
    public function __construct(public string $name, public string $country, public int $age, private array $groups) {}

    public function isIn(string $group): bool { return in_array($group, $this->groups, true); }
}

final class Order
{
    public function __construct(public Customer $customer, public array $lines, public ?string $coupon) {}

    public function total(): float { return array_sum(array_column($this->lines, 'price')); }
    public function count(): int { return count($this->lines); }
}

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function amount(int $depth): string
{
    return match (mt_rand(0, $depth > 0 ? 8 : 4)) {
        0 => (string) mt_rand(1, 200),
        1 => 'order.total()',
        2 => 'order.count()',
        3 => 'order.customer.age',
        4 => "order.lines[0]['price']",
        5, 6 => '(' . amount($depth - 1) . pick([' + ', ' - ', ' * ']) . amount($depth - 1) . ')',
        7 => pick(['min', 'max']) . '(' . amount($depth - 1) . ', ' . amount($depth - 1) . ')',
        8 => '(' . condition($depth - 1) . ' ? ' . amount($depth - 1) . " : rates['" . pick(['low', 'high']) . "'])",
    };
}

function condition(int $depth): string
{
    return match (mt_rand(0, $depth > 0 ? 8 : 4)) {
        0 => amount($depth) . pick([' < ', ' >= ', ' != ']) . amount(0),
        1 => "order.customer.country in ['de', 'fr', '" . pick(['pt', 'us', 'jp']) . "']",
        2 => 'order.customer.isIn("' . pick(['staff', 'gold', 'new']) . '")',
        3 => "(order.coupon ?: 'none') matches '/^" . pick(['SPRING', 'VIP', '[a-z]+']) . "/'",
        4 => 'day not in ' . mt_rand(1, 3) . '..' . mt_rand(4, 6),
        5, 6, 7 => '(' . condition($depth - 1) . pick([' and ', ' or ', ' && ']) . condition($depth - 1) . ')',
        8 => 'not (' . condition($depth - 1) . ')',
    };
}

function order(): Order
{
    $customer = new Customer(pick(['Ann', 'Bo', 'Cy']), pick(['de', 'us', 'jp', 'br']), mt_rand(16, 80), [pick(['staff', 'gold', 'new'])]);
    $lines = array_map(fn($n) => ['sku' => "item-$n", 'price' => mt_rand(100, 9000) / 100], range(1, mt_rand(1, 6)));
    return new Order($customer, $lines, pick([null, 'SPRING24', 'VIP', 'friend']));
}

mt_srand(21);
$names = ['order', 'day', 'rates'];
$digest = hash_init('md5');
for ($campaign = 0; $campaign < CAMPAIGNS; $campaign++) {
    $language = new ExpressionLanguage();
    array_map(fn($name) => $language->addFunction(ExpressionFunction::fromPhp($name)), ['min', 'max', 'round']);
    $rules = [];
    for ($i = 0; $i < RULES; $i++) {
        $source = condition(3) . " ? order.customer.name ~ ': ' ~ round(" . amount(3) . ', 2) : null';
        $rules[] = $language->parse($source, $names);
        hash_update($digest, $language->compile(end($rules), $names));
    }
    for ($i = 0; $i < ORDERS; $i++) {
        $values = ['order' => order(), 'day' => $i % 7 + 1, 'rates' => ['low' => 0.07, 'high' => 0.19]];
        hash_update($digest, implode('|', array_map(fn($rule) => $language->evaluate($rule, $values), $rules)));
    }
}
printf("%d evaluations %s\n", CAMPAIGNS * RULES * ORDERS, hash_final($digest));
