<?php
// A return type may name a class that extends the one being declared.
spl_autoload_register(function ($name) {
    echo "load $name\n";
    if ($name === 'Node') {
        class Node { function next(): Branch { return new Branch; } }
    } elseif ($name === 'Branch') {
        class Branch extends Node { function next(): Leaf { return new Leaf; } }
    } else {
        class Leaf extends Branch {}
    }
    echo "done $name\n";
});
echo get_class((new Branch)->next()), "\n";
