<?php
function sums($a, $b) {
    echo $a + $b;
    echo ($a - $b) * ($b - $a);
}
