<?php
// Every hash algorithm, whole, in pieces and through serialisation.
require __DIR__ . '/check.inc';

function digests(string $algorithm): string
{
    mt_srand(2);
    $all = "";
    foreach ([0, 55, 56, 119, 136, 300] as $size) {
        $data = (new Random\Randomizer(new Random\Engine\Mt19937($size)))->getBytes($size + 1);
        $context = hash_init($algorithm, options: ["seed" => 7]);
        foreach (str_split($data, mt_rand(1, 70)) as $piece) {
            hash_update($context, $piece);
            $context = preg_match("/^xxh(3|128)$/", $algorithm) ? clone $context : unserialize(serialize($context));
        }
        $all .= hash($algorithm, $data) . hash_final($context);
        if (in_array($algorithm, hash_hmac_algos())) $all .= hash_hmac($algorithm, "a", $data);
    }
    return substr(md5($all), 0, 8);
}

check(<<<'CODE'
array_combine(hash_algos(), array_map('digests', hash_algos()))
array_map(function ($name) { hash_update($c = hash_init($name), 'abcde'); return md5(serialize($c)); }, ['md2', 'md5', 'sha512', 'sha3-256', 'tiger192,3', 'snefru', 'gost', 'crc32', 'murmur3f', 'xxh64'])
hash('xxh128', str_repeat('a', 999), options: ['secret' => str_repeat('secret', 30)])
hash('xxh3', '', options: ['secret' => 'a'])
serialize(hash_init('md5', HASH_HMAC, 'key'))
unserialize(str_replace('i:1;i:0;}i:3', 'i:1;i:999;}i:3', serialize(hash_init('sha3-256'))))
CODE);
