<?php
require __DIR__ . '/helpers.inc';

show('before', fn () => [session_status(), session_id(), session_name(), session_module_name(), isset($_SESSION), session_write_close(), session_unset()]);
show('inactive', fn () => [session_encode(), session_decode(''), session_destroy(), session_gc(), session_regenerate_id()]);
foreach (['php', 'php_binary', 'php_serialize'] as $format) {
    session_id(strtr($format, '_', '-'));
    session_start(['serialize_handler' => $format]);
    show("$format when empty", session_encode(...));
    $object = new ArrayObject([1]);
    $_SESSION = ['list' => [1.5, null], 'object' => $object, 'same' => $object, 'text' => 'a|b'];
    $_SESSION['alias'] = &$_SESSION['text'];
    session_write_close();
    show($format, fn () => file_get_contents("$folder/sess_" . session_id()));
    $_SESSION = [];
    session_start(['read_and_close' => true]);
    $_SESSION['text'] = 'changed';
    show('read back', fn () => [session_status(), $_SESSION, $_SESSION['object'] === $_SESSION['same']]);
}
show('mode', fn () => decoct(fileperms("$folder/sess_php") & 0777));

session_id('one');
session_start(['serialize_handler' => 'php']);
show('while active', fn () => [session_start(), session_name('N'), session_id('x'), ini_set('session.name', 'N'), session_cache_expire(1), session_set_cookie_params(1)]);
$_SESSION['kept'] = 1;
session_commit();
session_start();
$_SESSION['lost'] = 1;
show('reset', fn () => [session_reset(), $_SESSION, session_decode('more|i:2;'), $_SESSION, session_abort()]);
session_start();
show('new id', fn () => [session_regenerate_id(true), strlen(session_id()), file_exists("$folder/sess_one"), $_SESSION, strlen(session_create_id('p-'))]);
$_SESSION[5] = 'number';
show('numeric key', session_encode(...));
$_SESSION = ['a|b' => 1];
show('bad key', session_encode(...));
show('malformed', fn () => [session_decode('a|x'), session_status(), session_id(), $_SESSION]);

session_id('../up');
show('bad id', fn () => [session_start(), session_status()]);
session_id('unknown');
show('strict', fn () => [session_start(['use_strict_mode' => 1]), session_id() === 'unknown', session_destroy()]);
$_COOKIE['PHPSESSID'] = 'php';
touch("$folder/sess_old", time() - 9999);
show('from the cookie', fn () => [session_start(), session_id(), $_SESSION['text'], session_gc(), session_abort()]);

show('cookie', fn () => [session_set_cookie_params(['lifetime' => 9, 'SameSite' => 'Lax', 'secure' => 1, 'other' => 1]), session_get_cookie_params()]);
show('cookie', fn () => [session_set_cookie_params(-1), session_set_cookie_params(5, '/p', 'd', false, true), session_get_cookie_params()]);
show('cookie', fn () => session_set_cookie_params([], '/'));
foreach (['name' => '12', 'save_handler' => 'user', 'serialize_handler' => 'x', 'sid_length' => '5', 'gc_divisor' => '0', 'use_trans_sid' => '1'] as $name => $value)
    show($name, fn () => ini_set("session.$name", $value));
show('module', fn () => [session_module_name('x'), session_module_name('user')]);
show('options', fn () => session_start(['name' => []]));
show('no folder', fn () => session_start(['save_path' => '/no/such/folder', 'use_strict_mode' => 0, 'nonsense' => 1]));
ob_end_flush();
show('too late', fn () => [session_start(), session_name('N')]);
