<?php
// The declared media type decides whether mb_output_handler converts.
mb_http_output('ISO-8859-1');
$converted = [];
foreach (['image/png', 'text/plain'] as $type) {
    header("Content-Type: $type");
    ob_start();
    ob_start('mb_output_handler');
    echo 'é';
    ob_end_flush();
    $converted[] = bin2hex(ob_get_clean());
}
echo implode(' ', $converted), "\n";
