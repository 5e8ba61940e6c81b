<?php
function sum(array $items, int $limit): int
{
    $sum = 0;
    for ($i = 0; $i < $limit; $i++) {
        if (is_int($items[$i])) {
            $sum += $items[$i];
        }
    }
    return $sum;
}

class Parser
{
    public function run(string $word)
    {
        try {
            return $this->kind($word);
        } catch (Error $error) {
            echo "bad word\n";
        } finally {
            $GLOBALS['runs']++;
        }
    }

    private function kind($word)
    {
        return match ($word) {
            'a b', 'c' => sum([1], 1),
            'd' => $this->kind('c'),
        };
        echo 'never';
    }
}
