<?php
function leave($items) {
    foreach ($items as $key => [$a, $b]) {
        try {
            switch ($a . $b) {
                case "skip": continue 2;
                case "stop": goto done;
                default: return $key;
            }
        } catch (TypeError | ValueError $e) {
            break;
        } finally {
            echo "left\n";
        }
    }
    done:
    return match ($key) { 1, 2 => "low", "x" => "name" };
}
