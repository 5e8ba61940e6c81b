<?php
foreach ([0, 1, -1, 10] as $int) {
    foreach (['', 'a', 'e1', 'INF', "\xff", ' 1', '1 ', '+1', '-1', '.0', '1e1', '1a'] as $text) {
        echo (int) ($int == $text), (int) ($text == $int), ' ';
    }
    echo "\n";
}
