<?php
// The lists grow with what the script declares, and changing one does not change the next.
$before = [get_declared_classes(), get_declared_interfaces(), get_declared_traits()];
$changed = get_declared_interfaces();
array_pop($changed);
eval('class A {} enum E {} interface I {} trait T {}');
foreach ([get_declared_classes(), get_declared_interfaces(), get_declared_traits()] as $kind => $names) {
    echo implode(' ', array_slice($names, count($before[$kind]))), "\n";
}
var_dump(in_array('stdClass', $before[0]), in_array('Countable', $before[0]), in_array('Countable', $before[1]));
