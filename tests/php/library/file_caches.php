<?php
// The stat cache and the realpath cache: what they keep, and what empties them.

$root = realpath(sys_get_temp_dir()) . '/file_caches_' . getmypid();
mkdir("$root/a/b", recursive: true);
chdir($root);
touch('a/b/file');
touch('other');
symlink('a/b', 'link');
symlink('loop', 'loop');

foreach (['link/file', "$root/./a//b/../b/", 'link/..', 'link/file/', 'link/file/..', 'none/../a', 'loop', '', '/..'] as $path) {
    echo str_replace($root, '', "$path => " . var_export(realpath($path), true)), "\n";
}

clearstatcache(true);
var_dump(realpath_cache_size(), realpath('none'), realpath_cache_get());
realpath('link/file');
$entries = realpath_cache_get();
ksort($entries);
foreach ($entries as $written => $entry) {
    if (str_starts_with($written, "$root/")) {
        echo str_replace($root, '', "$written => $entry[realpath]"), $entry['is_dir'] ? '/' : '', "\n";
    }
}
$size = realpath_cache_size();
clearstatcache(true, "$root/a");
var_dump($size - realpath_cache_size() - strlen("$root/a"));

$handle = fopen('other', 'r+');
$steps = [
    'nothing' => fn() => 0,
    'clearstatcache' => fn() => clearstatcache(),
    'touch' => fn() => touch('gone'),
    'unlink' => fn() => unlink('gone'),
    'failed unlink' => fn() => @unlink('gone'),
    'mkdir' => fn() => mkdir('made'),
    'rename' => fn() => rename('made', 'moved'),
    'rmdir' => fn() => rmdir('moved'),
    'chmod' => fn() => chmod('other', 0644),
    'chdir' => fn() => chdir($root),
    'fopen' => fn() => fopen('other', 'r'),
    'fwrite' => fn() => fwrite($handle, 'x'),
    'rewind' => fn() => rewind($handle),
    'fread' => fn() => fread($handle, 1),
    'exec' => fn() => exec('true'),
    'system' => fn() => system('true'),
    'shell_exec' => fn() => shell_exec('true'),
    'include' => fn() => (ob_start() && include 'other') && ob_end_clean(),
    'filesize' => fn() => filesize('other'),
    'is_link' => fn() => is_link('other'),
    'failed is_file' => fn() => is_file('none'),
    'file_exists' => fn() => file_exists('other'),
    'php://memory' => fn() => file_put_contents('php://memory', 'x'),
];
ini_set('error_log', "$root/a/b/file"); // The log grows without a stream.
foreach ($steps as $name => $step) {
    clearstatcache(true);
    realpath('a/b');
    $size = filesize('a/b/file');
    error_log('more');
    $step();
    echo $name, filesize('a/b/file') === $size ? ' keeps' : ' forgets', ' the status, and',
        isset(realpath_cache_get()["$root/a/b"]) ? ' keeps' : ' forgets', " the paths\n";
}

final class Wrapper
{
    public $context;

    public function url_stat(string $url, int $flags): array
    {
        echo " asks with $flags";
        return ['mode' => $url === 'test://link' ? 0120644 : 0100644];
    }
}
stream_wrapper_register('test', Wrapper::class);
foreach (['file_exists a', 'filesize a', 'is_link a', 'is_link a', 'lstat b', 'stat b', 'stat a', 'is_link link', 'is_file link'] as $call) {
    echo $call;
    [$function, $name] = explode(' ', $call);
    $function("test://$name");
    echo "\n";
}

array_map(unlink(...), ['a/b/file', 'other', 'link', 'loop']);
array_map(rmdir(...), ['a/b', 'a', $root]);
