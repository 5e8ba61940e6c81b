<?php
ini_set("display_errors", "0");
ini_set("log_errors", "0");
register_shutdown_function(fn() => print(strstr(error_get_last()["message"], " (", true) . "\n"));
for ($all = [1]; ; ) $all = [...$all, ...$all];
