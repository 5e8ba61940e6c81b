<?php
// Searching, cutting, replacing and formatting strings.
require __DIR__ . '/check.inc';

check(<<<'CODE'
[substr("hello", -3, -1), substr("a", 5), trim("a..cxb", "a..c"), rtrim("a \0\n"), explode(",", "a,b,,c", -1), explode(",", "a,b,c", 2)]
[strpos(str_repeat("ab", 999) . "abc", "abc"), stripos("xAB", "ab"), strrpos("abcabc", "bc", -3), strrchr("a/b/c", "/"), substr_count("aaa", "aa")]
strpos("a", "a", 2)
[implode(", ", [1, 1.5, true, null, "s"]), str_pad("a", 6, "xy", STR_PAD_BOTH), chunk_split("abcde", 2, "|"), str_split("abc", 2)]
[wordwrap("The quick brownish fox", 7, "/", true), wordwrap("a bb ccc dddd", 4), ucwords("a-b c", "-"), nl2br("a\r\nb\n\nc")]
[str_replace(["a", "b"], ["b"], ["k" => "abc", 5], $n), $n, str_ireplace("A", "x", "aAb"), substr_replace("hello", "X", 1, -1)]
[strtr("hi all", ["hi" => "ho", "h" => "-", "all" => 1, "a" => "?"]), strtr("abc", "ab", "x"), strtr("a12", [1 => "x", "" => "y"])]
[addcslashes("a\n\xffz", "\0..\37z\177..\377"), stripcslashes('\x41\101\n\q'), addslashes("'\0"), stripslashes('a\\\\b\0')]
[strnatcmp("a10", "a9"), strnatcmp("a01", "a1"), levenshtein("kitten", "sitting"), similar_text("World", "Word", $p), $p, soundex("Tymczak")]
[str_increment("Az"), str_decrement("Aa"), str_decrement("10"), ord("ab"), chr(300), str_word_count("it's a-b c", 2)]
sprintf("%05d|%-5d|%+d|%'*8s|%.2s|%x|%b|%c|%u|%2\$s|%%", -12, 3, 4, "a", "xyz", 255, 5, 65, -1)
sprintf("%.2f|%8.3f|%e|%.1E|%g|%G|%*d|%.*f", 1.005, -M_PI, 12345.678, 0.00012, 0.00001234, 1e20, 4, 7, 1, 2.25)
sprintf("%d %d", 1)
sprintf("%z", 1)
[number_format(1234567.891, 2), number_format(-0.01), number_format(1250, -2), number_format(0.5, 0), number_format(1.5, 3, ",", "")]
[sscanf("age: 25 x1f ab", "age: %d x%x %[a-b]"), sscanf("", "%d"), str_getcsv('a, "b ""c""",,"d\"e"', escape: "\\")]
[base64_encode("ab"), base64_decode("YW Jj*"), base64_decode("YWJj*", true), bin2hex(pack("nvc*", 1, 2, -1)), unpack("a2t/Nn/g", "ab\0\0\0\1\0\0\x80\x3f")]
[htmlspecialchars("<a href='x'>&amp;\xff", double_encode: false), htmlentities("é€"), html_entity_decode("&eacute;&#x41;&apos;&nope;"), strip_tags("<p>a<b x='>'>b</b><!-- c --></p>", "<b>")]
[parse_url("https://u:p@h:8/a?b#c"), parse_url("h:80"), parse_url("//h"), parse_url("http:///"), rawurlencode("a b~"), urldecode("a+%41%")]
parse_str("a.b=1&c[]=2&c[x][]=3&d[=4", $r); return [$r, http_build_query($r)]
[basename("/a/b.c/", ".c"), dirname("/a/b/c", 2), pathinfo("a.tar.gz"), version_compare("1.0rc1", "1.0"), version_compare("1.10", "1.9", ">")]
[mb_strlen("日本語"), mb_substr("日本語", -2, 1), mb_strtoupper("straße"), mb_convert_case("éa o'neil", MB_CASE_TITLE), mb_strwidth("a日"), mb_strpos("日本語", "語")]
[bin2hex(mb_convert_encoding("é日", "ISO-8859-1")), mb_scrub("a\xe3\x81"), mb_detect_encoding("é"), iconv("UTF-8", "UTF-16BE", "a"), mb_str_split("日本語", 2)]
[md5("a"), sha1("a"), crc32("a"), hash_hmac("sha256", "a", "k"), hash_pbkdf2("sha1", "p", "s", 2, 10), gzinflate(gzdeflate("abc"))]
array_map(fn($name) => hash($name, "The quick brown fox"), ["md4", "sha512", "adler32", "crc32", "crc32c", "fnv1a64", "joaat", "xxh32", "xxh3", "xxh128"])
parse_ini_string("a = on\n[s]\nb[] = \"x\\\"y\" z ; c\nc = E_ERROR | 2\nd = 010\ne = 1.5", true, INI_SCANNER_TYPED)
[filter_var(" 12", FILTER_VALIDATE_INT), filter_var("012", FILTER_VALIDATE_INT), filter_var("no", FILTER_VALIDATE_BOOL), filter_var("a@b.co", FILTER_VALIDATE_EMAIL), filter_var("10.0.0.1", FILTER_VALIDATE_IP, FILTER_FLAG_NO_PRIV_RANGE), filter_var("http://a.b/c", FILTER_VALIDATE_URL)]
CODE);
