<?php
// Recursion through a built-in ends in an error that can be caught.
function descend(): void { array_map(descend(...), [1]); }
try {
    descend();
} catch (Error $error) {
    echo substr($error->getMessage(), 0, 23), "\n";
}
