<?php
// Two finally blocks keep their state in the same slots, but each returns only to its own callers.
function count_visits(object $holder) {
    $visits = $holder->weight - 2;
    for ($i = 0; $i < 1000; $i++) {
        try {
            foreach ($holder->items as $key => $item) {
                try { } finally { $visits++; }
            }
        } catch (Throwable $e) {
            echo $e->getMessage();
        }
        try { } finally { $visits += $i * $holder->weight; }
    }
    return $visits;
}
var_dump(count_visits((object) ['items' => [1, 2, 3], 'weight' => 2]));
