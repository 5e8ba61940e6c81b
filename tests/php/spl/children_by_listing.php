<?php
// The listing tells what has children. Only a link needs a further look.
$root = sys_get_temp_dir() . '/zou-children-' . bin2hex(random_bytes(6));
mkdir("$root/folder", recursive: true);
touch("$root/file");
symlink("$root/folder", "$root/link");
$answers = [];
for ($entries = new RecursiveDirectoryIterator($root); $entries->valid(); $entries->next()) {
    $answers[$entries->getFilename()] = [$entries->hasChildren(), $entries->hasChildren(true)];
}
ksort($answers);
echo json_encode($answers), "\n";
unlink("$root/link");
unlink("$root/file");
rmdir("$root/folder");

mkdir("$root/gone");
$entries = new RecursiveDirectoryIterator($root, FilesystemIterator::SKIP_DOTS);
rmdir("$root/gone");
var_dump($entries->hasChildren());
rmdir($root);
