<?php
// Freeing does not recurse once for each link.
class Link { function __construct(public $next) {} }
for ($chain = null, $i = 0; $i < 1000000; $i++) $chain = new Link($chain);
$chain = null;
for ($nest = [], $i = 0; $i < 300000; $i++) $nest = [$nest];
$nest = null;
echo "freed\n";
