<?php
// Validates orders, some of them faulty, against a JSON schema with references, and fills in their defaults.
// Needs: php-json-schema

use JsonSchema\Constraints\{Constraint, Factory};
use JsonSchema\{SchemaStorage, Validator};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'JsonSchema/autoload.php';

const ORDERS = 3800;

const SCHEMA = <<<'JSON'
    {
      "type": "object",
      "required": ["id", "customer", "lines", "payment"],
      "additionalProperties": false,
      "properties": {
        "id": {"type": "string", "pattern": "^ORD-[0-9]{6}$"},
        "placed": {"type": "string", "format": "date"},
        "priority": {"enum": ["low", "normal", "high"], "default": "normal"},
        "customer": {
          "type": "object",
          "required": ["name", "address"],
          "properties": {
            "name": {"type": "string", "minLength": 2, "maxLength": 40},
            "email": {"type": ["string", "null"], "format": "email"},
            "address": {"$ref": "#/definitions/address"}
          }
        },
        "lines": {"type": "array", "minItems": 1, "items": {"$ref": "#/definitions/line"}},
        "payment": {"oneOf": [
          {"type": "object", "required": ["card"], "properties": {"card": {"type": "string", "minLength": 16}}},
          {"type": "object", "required": ["iban"], "properties": {"iban": {"type": "string", "pattern": "^[A-Z]{2}"}}}
        ]},
        "labels": {"type": "object", "patternProperties": {"^x-": {"type": ["string", "integer"]}}, "additionalProperties": false}
      },
      "definitions": {
        "address": {
          "type": "object",
          "required": ["city"],
          "properties": {"city": {"type": "string"}, "zip": {"type": "string", "pattern": "^[0-9]{5}$"}, "country": {"default": "DE"}}
        },
        "line": {
          "type": "object",
          "required": ["sku", "price"],
          "properties": {
            "sku": {"type": "string"},
            "quantity": {"type": "integer", "minimum": 1, "maximum": 99, "default": 1},
            "price": {"type": "number", "minimum": 0, "multipleOf": 0.25},
            "tags": {"type": "array", "uniqueItems": true, "items": {"type": "string"}}
          }
        }
      }
    }
    JSON;

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function mostly(mixed $good, mixed $bad): mixed
{
    return mt_rand(0, 24) ? $good : $bad;
}

function order(int $number): array
{
    return [
        'id' => mostly(sprintf('ORD-%06d', $number), $number),
        'placed' => mostly(sprintf('2024-%02d-%02d', mt_rand(1, 12), mt_rand(1, 28)), 'yesterday'),
        'customer' => [
            'name' => mostly(pick(['Ann Lee', 'Zoë Müller', 'Bo']), 'X'),
            'email' => mostly(pick([null, "buyer$number@example.org"]), 'nobody'),
            'address' => ['city' => pick(['Köln', 'Bonn']), 'zip' => mostly((string) mt_rand(10000, 99999), 'none')],
        ],
        'lines' => array_map(fn($n) => [
            'sku' => "item-$n",
            'price' => mostly(mt_rand(1, 800) / 4, -1.1),
            'tags' => mostly(array_slice(['sale', 'gift', 'eco'], mt_rand(0, 3)), ['sale', 'sale']),
        ] + ($n % 2 ? ['quantity' => mostly(mt_rand(1, 9), '2')] : []), range(1, mt_rand(1, 8))),
        'payment' => mostly(pick([['card' => '4000123412341234'], ['iban' => 'DE0012345678']]), ['cash' => true]),
        'labels' => [mostly('x-source', 'source') => 'web', 'x-attempt' => mt_rand(1, 3)],
    ];
}

mt_srand(27);
$storage = new SchemaStorage();
$storage->addSchema('internal://order', $schema = json_decode(SCHEMA));
$factory = new Factory($storage);
$digest = hash_init('md5');
$valid = 0;
for ($n = 0; $n < ORDERS; $n++) {
    $document = json_decode(json_encode(order($n)));
    $validator = new Validator($factory);
    $validator->validate($document, $schema, Constraint::CHECK_MODE_APPLY_DEFAULTS);
    $valid += (int) $validator->isValid();
    hash_update($digest, json_encode([$document, $validator->getErrors()]));
}
printf("%d valid %s\n", $valid, hash_final($digest));
