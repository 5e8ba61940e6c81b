<?php
// Reading $http_response_header is deprecated, unless the function has assigned it.
set_error_handler(fn($level, $message) => print " [$message]");
$uses = ['echo V;', 'echo V, V;', 'isset(V); empty(V); V ?? 1; isset(V[0]);', 'V[0];', 'unset(V);', 'V = 1; echo V;', 'V[] = 1; echo V;',
    'echo V; V = 1;', 'V .= 1; echo V;', 'global V; echo V;', 'strlen(V);', 'unknown(V);', 'sort(V); echo V;', 'echo "a V";',
    '[V] = $a; echo V;', 'foreach ($a as V) echo V;', 'V = V;', 'return V;', 'fn() => V;', 'V->p;', '$a = &V; echo V;'];
foreach ([...array_map(fn($use) => "function () { $use };", $uses), 'function (V) { echo V; };'] as $code) {
    echo $code;
    eval(str_replace('V', '$http_response_header', $code));
    echo "\n";
}
