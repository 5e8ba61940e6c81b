<?php
function repeated($a) {
    echo $a['key'], $a['key'], 0.0, -0.0;
}
