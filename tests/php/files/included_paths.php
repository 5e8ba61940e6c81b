<?php
// A file is known by its real path, however it is spelled.
$root = realpath(sys_get_temp_dir()) . '/zou-included-' . bin2hex(random_bytes(6));
mkdir("$root/real/deep", recursive: true);
symlink("$root/real/deep", "$root/link");
file_put_contents("$root/real/file.php", '<?php return __FILE__;');
file_put_contents("$root/real/.empty.php", '<?php function only_declared() {}');
symlink("$root/real/file.php", "$root/alias.php");

foreach (['real/file.php', 'real//./deep/../file.php', 'link/../file.php', 'alias.php'] as $name) {
    clearstatcache(true);
    echo substr(include "$root/$name", strlen($root)), ' ', var_export(include_once "$root/$name", true), ' ';
    echo substr(realpath("$root/$name"), strlen($root)), "\n";
}
var_dump(require "$root/real/.empty.php", function_exists('only_declared'), @include "$root/real", realpath("$root/real/."). '/' == "$root/real/");

chdir("$root/real");
set_include_path(".:$root");
var_dump(substr(stream_resolve_include_path('file.php'), strlen($root)), substr(stream_resolve_include_path('real/file.php'), strlen($root)));
var_dump(stream_resolve_include_path('missing.php'));

array_map('unlink', ["$root/link", "$root/alias.php", "$root/real/file.php", "$root/real/.empty.php"]);
array_map('rmdir', ["$root/real/deep", "$root/real", $root]);
