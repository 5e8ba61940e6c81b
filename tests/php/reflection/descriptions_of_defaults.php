<?php
// Defaults are shown as written until their class has evaluated them, and a reflector keeps its name.
enum Suit { case Hearts; }
define('LIMIT', 5);
class Hand {
    public $suits = [Suit::Hearts];
    public $size = LIMIT + 1;
}
$properties = (new ReflectionClass(Hand::class))->getProperties();
echo implode($properties);
new Hand;
echo implode($properties);
try {
    $properties[0]->name = 'other';
} catch (ReflectionException $error) {
    echo $error->getMessage(), "\n";
}
