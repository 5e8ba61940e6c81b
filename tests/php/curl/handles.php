<?php
require __DIR__ . '/../databases/helpers.inc';

[$handle, $multi, $share] = [curl_init(), curl_multi_init(), curl_share_init()];
var_dump($handle, new CURLFile('a', 'b'), new CURLStringFile('a', 'b'), curl_share_init_persistent([CURL_LOCK_DATA_DNS]));
show('casts', fn () => [(int) $handle === spl_object_id($handle), intval($multi) === spl_object_id($multi), (int) $share, (float) $handle, (bool) $handle,
    $handle == curl_init(), $handle == $handle, $handle == false, $handle == 'a', $handle == (int) $handle]);
foreach ([
    fn () => "$handle", fn () => $handle + 1, fn () => new CurlHandle(), fn () => new CurlMultiHandle(), fn () => new CurlShareHandle(), fn () => clone $multi,
    fn () => serialize($handle), fn () => $handle->a = 1, fn () => serialize(new CURLFile('a')), fn () => new CURLFile("a\0"), fn () => curl_init("a\0"),
    fn () => curl_setopt($handle, 60, 100), fn () => curl_setopt($handle, 1 << 32 | CURLOPT_URL, ''), fn () => curl_setopt_array($handle, [-5 => 1]), fn () => curl_setopt_array($handle, ['a' => 1]),
    fn () => curl_setopt($handle, CURLOPT_HTTPHEADER, 'a'), fn () => curl_setopt($handle, CURLOPT_RESOLVE, null), fn () => curl_setopt($handle, CURLOPT_WRITEFUNCTION, 'none'),
    fn () => curl_setopt_array($handle, [CURLOPT_READFUNCTION => 1]), fn () => curl_setopt($handle, CURLOPT_FILE, 'a'), fn () => curl_setopt($handle, CURLOPT_FILE, fopen(__FILE__, 'r')),
    fn () => curl_setopt($handle, CURLOPT_INFILE, stream_context_create()), fn () => curl_setopt($handle, CURLOPT_SAFE_UPLOAD, false), fn () => curl_setopt($handle, CURLOPT_SSL_VERIFYHOST, true),
    fn () => curl_setopt($handle, CURLOPT_BINARYTRANSFER, 1), fn () => [curl_setopt($handle, CURLOPT_TIMEOUT, -1), curl_errno($handle), curl_error($handle)],
    fn () => curl_setopt($handle, CURLOPT_SHARE, 1), fn () => curl_setopt_array($handle, [CURLOPT_DEBUGFUNCTION => 'strlen', CURLINFO_HEADER_OUT => true]),
    fn () => curl_multi_setopt($multi, 1, 1), fn () => [curl_multi_errno($multi), curl_multi_setopt($multi, CURLMOPT_PIPELINING, 1), curl_multi_setopt($multi, CURLMOPT_MAX_HOST_CONNECTIONS, 2)],
    fn () => curl_multi_setopt($multi, CURLMOPT_PUSHFUNCTION, 'none'), fn () => curl_multi_select($multi, -1), fn () => curl_multi_info_read($multi),
    fn () => curl_share_setopt($share, 9, 1), fn () => [curl_share_errno($share), curl_share_setopt($share, CURLSHOPT_SHARE, 99), curl_share_strerror(1)],
    fn () => curl_share_init_persistent([]), fn () => curl_share_init_persistent(['a']), fn () => curl_share_init_persistent([CURL_LOCK_DATA_COOKIE]), fn () => curl_share_init_persistent([99]),
    fn () => [curl_escape($handle, 'a b/~é'), curl_unescape($handle, 'a+%20%zz%00'), curl_strerror(7), curl_strerror(-1), curl_upkeep($handle)],
    fn () => [curl_close($handle), curl_share_close($share)], fn () => array_map(get_debug_type(...), curl_version()),
] as $number => $action) show("$number", $action);

// Every option is taken, if not with every value.
$unknown = [];
foreach (get_defined_constants(true)['curl'] as $name => $option) {
    if (!str_starts_with($name, 'CURLOPT_')) continue;
    try {
        @curl_setopt(curl_init(), $option, null);
    } catch (Error $error) {
        if (str_contains($error->getMessage(), 'valid cURL option')) $unknown[] = $name;
    }
}
show('unknown', fn () => $unknown);

show('cycle', function () {
    $handle = curl_init();
    curl_setopt($handle, CURLOPT_WRITEFUNCTION, fn () => $handle);
    curl_multi_add_handle($multi = curl_multi_init(), $handle);
    curl_setopt($handle, CURLOPT_PRIVATE, $multi);
    [$watched, $handle, $multi] = [WeakReference::create($handle), null, null];
    gc_collect_cycles();
    return $watched->get();
});

$read = function () {
    curl_setopt($handle = curl_init('file://' . __FILE__), CURLOPT_RETURNTRANSFER, true);
    return [curl_exec($handle) === file_get_contents(__FILE__), curl_errno($handle)];
};
show('file', $read);
ini_set('open_basedir', __DIR__);
set_error_handler(fn (int $level, string $message) => print(strtok($message, '.') . "\n"));
show('confined', fn () => [$read(), curl_setopt($handle, CURLOPT_PROTOCOLS, CURLPROTO_ALL), curl_setopt($handle, CURLOPT_PROTOCOLS_STR, 'http,FILE'),
    curl_setopt($handle, CURLOPT_COOKIEJAR, '/elsewhere'), curl_setopt($handle, CURLOPT_POSTFIELDS, [new CURLFile('/elsewhere')])]);
show('as text', fn () => trim($handle));
show('cast to text', fn () => (string) $handle);
