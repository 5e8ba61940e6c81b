<?php
// The headers of images, made here byte by byte.
$box = fn($name, $content) => pack('N', strlen($content) + 8) . $name . $content;
$segment = fn($marker, $content) => "\xff" . chr($marker) . pack('n', strlen($content) + 2) . $content;
$jpeg = "\xff\xd8" . $segment(0xe0, "JFIF\0\1\1\0\0\1\0\1\0\0") . $segment(0xdb, 'xx') . $segment(0xc2, pack('CnnC', 8, 20, 30, 3) . '123456789') . "\xff\xdapicture\xff\xd9";
$codestream = "\xff\x4f\xff\x51" . pack('nnN8n', 41, 0, 30, 20, 0, 0, 30, 20, 0, 0, 1) . "\7\1\1";
$frame = "\x78\x00\x05\x5f\x00\x00\x0f\xa0\x00" . str_repeat("\0", 64);
$images = [
    'GIF89a' . pack('vvC', 30, 20, 0xf7) . "\0\0",
    "\x89PNG\r\n\x1a\n" . pack('Na4NNC', 13, 'IHDR', 30, 20, 8) . "\2\0\0\0",
    $jpeg,
    'BM' . str_repeat("\0", 12) . pack('VVVvv', 40, 30, -20, 1, 24),
    '8BPS' . pack('nx6nNN', 1, 3, 20, 30),
    "II*\0" . pack('Vv', 8, 2) . pack('vvVV', 256, 3, 1, 30) . pack('vvVV', 257, 4, 1, 20) . "\0\0\0\0",
    "MM\0*" . pack('Nn', 8, 2) . pack('nnNnn', 256, 3, 1, 30, 0) . pack('nnNN', 257, 4, 1, 20) . "\0\0\0\0",
    "RIFF\0\0\0\0WEBPVP8X" . pack('VVvxvx', 10, 0, 29, 19),
    "RIFF\0\0\0\0WEBPVP8L" . pack('VCVx5', 10, 0x2f, 29 | 19 << 14),
    "\0\0\1\0\2\0" . pack('CCx4vx8', 16, 16, 8) . pack('CCx4vx8', 0, 0, 32),
    "FORM\0\0\0\0ILBMBMHD" . pack('Nnnx4Cx11', 20, 30, 20, 4),
    $codestream,
    $box('jP  ', "\r\n\x87\n") . $box('jp2h', 'xx') . $box('jp2c', $codestream),
    "FWS\5\0\0\0\0$frame",
    "CWS\6\0\0\0\0" . gzcompress($frame, 0),
    "\0\0\x81\x02\x14" . str_repeat("\0", 20),
    "#define dot_width 30\n#define dot_height 20\n",
    'Only some text, and no image.',
];
foreach ($images as $image) echo json_encode([getimagesizefromstring($image, $details), array_map('bin2hex', $details)]), "\n";
for ($type = 0; $type <= 20; $type++) echo image_type_to_mime_type($type), ' ', image_type_to_extension($type, $type % 2), "\n";

$file = tempnam(sys_get_temp_dir(), 'zou');
file_put_contents($file, $jpeg);
file_put_contents($file, iptcembed("\x1c\2\x78\0\2Hi\x1c\2\x19\0\1a\x1c\2\x19\0\1b", $file));
echo bin2hex(file_get_contents($file)), "\n", getimagesize($file, $details)[3], "\n";
echo json_encode([iptcparse($details['APP13']), iptcparse('none')]), "\n";
unlink($file);
