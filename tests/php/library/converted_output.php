<?php
// mb_output_handler leaves output alone if its declared media type is not text.
mb_http_output('ISO-8859-1');
header('Content-Type: image/png');
ob_start();
ob_start('mb_output_handler');
echo 'é';
ob_end_flush();
echo bin2hex(ob_get_clean()), "\n";
