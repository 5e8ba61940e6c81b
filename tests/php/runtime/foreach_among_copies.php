<?php
// A loop by reference keeps its place, whichever copies of the array its body makes.
$numbers = [1, 2, 3];
foreach ($numbers as $key => &$number) {
    [$first, $second] = [$numbers, $numbers];
    $numbers[$key] *= 2;
    $first[] = 0;
    $second[] = 0;
    echo $number, "\n";
}
