<?php
// The filters for transfer encodings give the same however the input is cut.
set_error_handler(fn($level, $message) => print "$message\n");
function filtered($name, $text, $options, $step) {
    $stream = fopen('php://memory', 'w+');
    $filter = stream_filter_append($stream, $name, STREAM_FILTER_WRITE, $options);
    foreach (str_split($text, $step) as $piece) fwrite($stream, $piece);
    stream_filter_remove($filter);
    return stream_get_contents($stream, offset: 0);
}
$text = "Grüße = greetings, from a line that is rather long\r\nsecond\tline\r\nend";
foreach (['base64', 'quoted-printable'] as $encoding) {
    foreach ([[], ['line-length' => 20], ['line-length' => 9, 'line-break-chars' => "\n"], ['binary' => true], ['line-length' => 30, 'force-encode-first' => true]] as $options) {
        $encoded = filtered("convert.$encoding-encode", $text, $options, 1000);
        echo json_encode([$encoded, filtered("convert.$encoding-decode", $encoded, $options, 3) === $text]), "\n";
    }
}
foreach (["2\r\nab\r\n1;x=y\r\nc\r\n0\r\n\r\nafter", "2\nab\n0\n", "plain text"] as $chunks) {
    echo json_encode([filtered('dechunk', $chunks, [], 1), filtered('dechunk', $chunks, [], 100)]), "\n";
}
