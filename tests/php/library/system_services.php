<?php
// Passwords with Argon2, mail through a script of this test's own, and names on this host.
$hash = password_hash('secret', PASSWORD_ARGON2ID, $cost = ['memory_cost' => 64, 'time_cost' => 1]);
echo json_encode([password_get_info($hash), password_verify('secret', $hash), password_verify('Secret', $hash),
    password_needs_rehash($hash, PASSWORD_ARGON2ID, $cost), password_needs_rehash($hash, PASSWORD_ARGON2I, $cost), strlen($hash)]), "\n";

$send = 'var_dump(mail("ann@localhost", "Two\nlines", "Body", ["X-A" => ["1", "2"]]));';
$process = proc_open([PHP_BINARY, '-n', '-d', 'sendmail_path=cat', '-r', $send], [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
echo json_encode(stream_get_contents($pipes[1])), "\n";
proc_close($process);

echo json_encode([gethostbyname('localhost'), array_unique(gethostbynamel('localhost')), nl_langinfo(DAY_2), net_get_interfaces()['lo']['up']]), "\n";

// A write that fails is reported, on standard output too.
$write = 'set_error_handler(fn($level, $message) => fwrite(STDERR, "$message\n")); fwrite(STDERR, var_export(fwrite(STDOUT, "x"), true));';
$process = proc_open([PHP_BINARY, '-n', '-r', $write], [1 => ['file', '/dev/full', 'w'], 2 => ['pipe', 'w']], $pipes);
echo stream_get_contents($pipes[2]), "\n";

$file = tempnam(sys_get_temp_dir(), 'zou');
file_put_contents($file, "[Base]\nFrames=true\nName=\"Any\"\n[Fox/* (*)]\nParent=Base\nName=\"Fox\"\n[Fox/2.? (*)]\nParent=\"Fox/* (*)\"\nFrames=off\n");
$ask = 'foreach (["fox/2.1 (X11)", "Fox/3 (a)", "Other"] as $agent) echo json_encode(get_browser($agent)), "\n";';
passthru(implode(' ', array_map('escapeshellarg', [PHP_BINARY, '-n', '-d', "browscap=$file", '-r', $ask])));
unlink($file);
