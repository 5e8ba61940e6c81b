<?php
// Under the sanitizers, each of these once had undefined behaviour.
var_dump(pack('Z0', 'f'), pack('A0', ''));
var_dump((new DateTime('@-9223372036854775808'))->getTimestamp());
