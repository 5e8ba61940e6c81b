<?php
// Seeded data for the training programs.

mt_srand(1);
date_default_timezone_set('UTC');

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function times(int $count, callable $make): array
{
    return array_map($make, range(1, $count));
}

function word(): string
{
    return pick(['a', 'of', 'the', 'note', 'Paper', 'window', 'journey', 'München', 'workshop', 'celebration', "it's", 'A&B', '42', 'x<y']);
}

function sentence(int $most = 12): string
{
    return implode(' ', times(mt_rand(1, $most), word(...)));
}

function identifier(): string
{
    return pick(['user', 'order', 'item', 'page', 'account']) . pick(['', '_id', '_name', '_total', '_created_at']);
}

function person(int $id): array
{
    return [
        'id' => $id,
        'name' => ucfirst(word()) . ' ' . word(),
        'email' => "person$id@example.org",
        'age' => mt_rand(1, 90),
        'score' => mt_rand(0, 10000) / 100,
        'active' => mt_rand(0, 3) > 0,
        'team' => pick(['red', 'green', 'blue', null]),
        'tags' => array_slice(['new', 'staff', 'remote', 'trial'], mt_rand(0, 3)),
        'address' => ['city' => word(), 'zip' => (string) mt_rand(10000, 99999)],
    ];
}
