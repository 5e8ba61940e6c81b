<?php
require 'common.inc';

$folder = sys_get_temp_dir() . '/mysqli-' . getmypid();
mkdir("$folder/open", recursive: true);
file_put_contents("$folder/open/a", "1\n2\n");
file_put_contents("$folder/opener", "3\n");
symlink("$folder/opener", "$folder/open/link");

$link = connect();
$link->query('create temporary table t (n int)');
$load = fn($name) => show($name, fn() => [$link->query("load data local infile '$folder/$name' into table t"), $link->affected_rows]);
$load('open/a');
$link->options(MYSQLI_OPT_LOAD_DATA_LOCAL_DIR, "$folder/open");
array_map($load, ['open/a', 'opener', 'open/../opener', 'open/link']);
$link->options(MYSQLI_OPT_LOCAL_INFILE, true);
$load('opener');
show('rows', fn() => $link->query('select * from t')->fetch_all());

array_map('unlink', ["$folder/open/a", "$folder/open/link", "$folder/opener"]);
array_map('rmdir', ["$folder/open", $folder]);
