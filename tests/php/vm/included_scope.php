<?php
// Code that names no variable still runs in the scope of the code that includes it.

function host(): void
{
    $kept = 'kept';
    print_r(eval('return get_defined_vars();'));
    eval('extract(["added" => 1]);');
    eval('eval(\'$inner = "$kept twice";\');');
    eval('${"ke" . "pt"} = "changed";');
    print_r(get_defined_vars());
}
host();

$global = 1;
eval('eval(\'$global++;\');');
echo $global, "\n";

// The same name is lowered again and again.
for ($i = 0; $i < 4; $i++) echo strtolower('MiXed'), strtolower($i < 2 ? 'MiXed' : 'OTHER'), strtolower('lower'), "\n";
