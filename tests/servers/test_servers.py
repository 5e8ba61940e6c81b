#!/usr/bin/env python3
"""Tests of `zou -S` and `zou --fpm`. Usage: test_servers.py ZOU [TESTS]"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serving import BEGIN, call_fastcgi, fetch, free_port, nginx, pool, records, send_raw, server, wait_until

ZOU = str(Path(sys.argv.pop(1)).resolve())
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=B"}
ONE_WORKER = "pm = static\npm.max_children = 1\n"


def parts(*fields):
    return ("".join(f"--B\r\nContent-Disposition: form-data; {names}\r\n\r\n{value}\r\n" for names, value in fields) + "--B--\r\n").encode()


def options(settings):
    return [f"-d{setting}" for setting in ("opcache.revalidate_freq=0", *settings)]


class Site(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = self.folder / "root"
        self.root.mkdir()
        self.socket = self.folder / "pool.sock"

    def script(self, code, name="index.php"):
        (self.root / name).write_text(f"<?php {code}")

    def start_pool(self, directives=ONE_WORKER, *settings):
        return self.enterContext(pool([ZOU, "--fpm", "-n", *options(settings)], self.socket, directives))

    def start_development_server(self, *settings, router=()):
        self.port = free_port()
        command = [ZOU, "-n", *options(settings), "-S", f"127.0.0.1:{self.port}", "-t", self.root, *router]
        self.enterContext(server(command, self.port, self.folder / "server.log"))

    def get(self, target="/index.php", *arguments, **named):
        return fetch(self.port, target, *arguments, **named)


class Requests:
    """What holds for both servers. Each has one worker here, so all requests meet in one process."""

    def test_input(self):
        self.script("echo json_encode([$_GET, $_POST, $_COOKIE, $_REQUEST, $_SERVER['PATH_INFO'], $_SERVER['PHP_AUTH_PW'],"
                    "getallheaders()['X-Mood'], file_get_contents('php://input')]);")
        self.start()
        headers = FORM | {"Cookie": "c=%41+b; c=2; d[e]=f", "Authorization": "Basic YTpi", "X-Mood": "calm"}
        self.assertEqual(json.loads(self.get("/index.php/x/y?a.b=1&l[]=2", b"l[]=3&p=%20+", headers).body),
                         [{"a_b": "1", "l": ["2"]}, {"l": ["3"], "p": "  "}, {"c": "A+b", "d": {"e": "f"}},
                          {"a_b": "1", "l": ["3"], "p": "  ", "c": "A+b", "d": {"e": "f"}}, "/x/y", "b", "calm", "l[]=3&p=%20+"])

    def test_uploads(self):
        self.script("$f = $_FILES['f']; echo json_encode([$_POST, $f['name'], $f['error'], $f['size'], $f['tmp_name'][1],"
                    "move_uploaded_file($f['tmp_name'][0], 'moved'), move_uploaded_file(__FILE__, 'stolen')]);")
        self.start("upload_max_filesize=200K")
        body = parts(('name="a"', "1"), ('name="f[]"; filename="../x.txt"', "\r\n--C" * 30000), ('name="f[]"; filename="y"', "y"),
                     ('name="f[]"; filename="big"', "x" * 300000), ('name="f[]"; filename=""', ""))
        *seen, left, moved, stolen = json.loads(self.get("/index.php", body, MULTIPART).body)
        self.assertEqual(seen, [{"a": "1"}, ["x.txt", "y", "big", ""], [0, 0, 1, 4], [150000, 1, 0, 0]])
        self.assertEqual((moved, stolen, (self.root / "moved").read_bytes()), (True, False, b"\r\n--C" * 30000))
        wait_until(lambda: not Path(left).exists(), "the upload to be removed")

    def test_limits_of_input(self):
        self.script("echo json_encode([$_GET, $_POST]);")
        self.start("post_max_size=100", "max_input_vars=2", "max_input_nesting_level=2", "html_errors=0")
        self.assertRegex(self.get("/index.php", b"a=" + b"x" * 200, FORM).text,
                         r"(?s)POST Content-Length of 202 bytes exceeds the limit of 100 bytes.*\[\[\],\[\]\]$")
        self.assertRegex(self.get("/index.php?a=1&b=2&c=3").text, r'(?s)Input variables exceeded 2\..*\[\{"a":"1","b":"2"\},\[\]\]$')
        self.assertTrue(self.get("/index.php?a[b][c][d]=1&e=2").text.endswith('[{"e":"2"},[]]'))

    def test_headers(self):
        self.script("setcookie('a', 'b c'); setcookie('d', 'e'); @header(\"X-A: 1\\r\\nX-B: 2\"); header('Location: /x');"
                    "header('Content-Type: text/plain'); echo 'x'; @header('X-Late: 1');")
        self.start()
        response = self.get()
        self.assertEqual((response.status, response.header("Content-Type")), (302, "text/plain;charset=UTF-8"))
        self.assertEqual([value for name, value in response.headers if name == "Set-Cookie"], ["a=b%20c", "d=e"])
        self.assertEqual([name for name, _ in response.headers if name.startswith("X-")], ["X-Powered-By"])

    def test_large_bodies(self):
        self.script("echo str_repeat(file_get_contents('php://input'), 3);")
        self.start()
        body = bytes(range(256)) * 8000
        self.assertEqual(self.get("/index.php", body, {"Content-Type": "application/octet-stream"}).body, body * 3)

    def test_a_failure_costs_one_request(self):
        self.script("""function down($n) { return down($n + 1) + 1; }
            switch ($_GET['how'] ?? '') {
                case 'throw': throw new Exception();
                case 'memory': for ($a = [];;) $a[] = str_repeat('x', 999);
                case 'recursion': down(0);
                case 'time': set_time_limit(1); for ($n = 0;; $n ^= 1);
                case 'fiber': (new Fiber(fn() => missing()))->start();
            }
            echo getmypid();""")
        self.start("display_errors=0", "memory_limit=16M")
        worker = self.get().text
        for how in ("throw", "memory", "recursion", "time", "fiber"):
            self.assertEqual((self.get(f"/index.php?how={how}").status, self.get().text), (500, worker))

    def test_nothing_is_left_for_the_next_request(self):
        self.script("""class C { static $n = 0; const ANSWER = LATE; } function f() { static $n = 0; return $n++; }
            define('LATE', isset($_GET['spoil']));
            echo json_encode([C::$n++, f(), C::ANSWER, isset($g), defined('K'), class_exists('A', false), function_exists('g'),
                ini_get('precision'), error_reporting(), getenv('ZOU_SECRET'), umask(), getcwd(), setlocale(LC_ALL, 0),
                date_default_timezone_get(), ob_get_level(), spl_autoload_functions(), set_error_handler(null), error_get_last(),
                json_last_error(), preg_last_error(), @strtok(' '), stream_get_wrappers(), stream_get_filters(), mb_internal_encoding(),
                mb_substitute_character(), bcscale(), spl_object_id(new C), (int) fopen('php://memory', 'r'), get_included_files(),
                stream_context_get_options(stream_context_get_default()), gc_enabled(), get_include_path(), headers_list(),
                libxml_use_internal_errors(), libxml_get_errors(), DateTime::getLastErrors(), mb_detect_order(),
                mb_regex_encoding(), spl_autoload_extensions(), posix_get_last_error(), count(get_declared_classes()),
                Locale::getDefault(), intl_get_error_message(), ignore_user_abort(), http_get_last_response_headers(), mt_rand() === 895547922]);
            if (!LATE) exit;
            $g = 1; define('K', 1); class_alias('C', 'A'); eval('function g() {}'); ini_set('precision', 3); error_reporting(0);
            putenv('ZOU_SECRET=1'); umask(0777); chdir('/'); setlocale(LC_ALL, 'C.UTF-8'); date_default_timezone_set('Asia/Tokyo');
            ob_start(); spl_autoload_register('g'); echo $undefined; set_error_handler('g'); json_decode('{'); preg_match('/a/u', "\\xff");
            strtok('a secret', ' '); stream_wrapper_register('own', 'C'); stream_wrapper_unregister('php'); stream_filter_register('own', 'C');
            mb_internal_encoding('SJIS'); mb_substitute_character('none'); bcscale(4); gc_disable(); set_include_path('/x');
            stream_context_set_default(['http' => ['header' => 'secret']]); libxml_use_internal_errors(true); simplexml_load_string('<');
            date_create('secret'); mb_detect_order('SJIS'); mb_regex_encoding('SJIS'); spl_autoload_extensions('.x');
            posix_access('/missing'); ignore_user_abort(true); mt_srand(1); Locale::setDefault('fr'); normalizer_normalize("\\xff");""")
        self.start()
        fresh = self.get().text
        for _ in range(3):
            self.assertEqual(self.get("/index.php?spoil").status, 200)
            self.assertEqual(self.get().text, fresh)

    def test_machine_code_follows_what_each_request_declares(self):
        for n in (1, 2):
            self.script(f"const STEP = {n}; function step() {{ return {n}; }} class Base {{ const STEP = {n}; static $step = {n};"
                        f"{'public $pad = 0;' * (n - 1)} public $size = {n}; function step() {{ return {n}; }} }}", f"kind{n}.php")
        self.script("namespace App; function strlen($text) { return 100; }", "shadow.php")
        self.script("""namespace App; require "kind$_GET[n].php"; if ($_GET['shadows']) require 'shadow.php';
            class Child extends \\Base { const TWICE = 2 * STEP; }
            function sum() {
                for ($sum = $n = 0; $n < 20000; $n++) {
                    $child = new Child();
                    $sum += STEP + step() + Child::STEP + Child::$step + Child::TWICE + $child->size + $child->step() + strlen('');
                }
                return $sum / $n;
            }
            echo sum();""")
        self.start()
        for n, shadows in [(1, 0)] * 4 + [(2, 0), (1, 0), (2, 1), (1, 1), (1, 0), (2, 0)] * 4:
            self.assertEqual(self.get(f"/index.php?n={n}&shadows={shadows}").text, str(8 * n + 100 * shadows))

    def test_an_edit_is_picked_up(self):
        self.script("require 'base.php'; class B extends A {} echo (new B)->f();")
        self.start()
        for version in range(4):
            self.script(f"class A {{ function f() {{ return {version}; }} }}", "base.php")
            self.assertEqual([self.get().text for _ in range(3)], [str(version)] * 3)

    def test_restrictions(self):
        self.script(f"echo json_encode([function_exists('exec'), @file_get_contents('{self.folder}/secret'), ini_set('open_basedir', '/')]);")
        (self.folder / "secret").write_text("secret")
        self.start("disable_functions=exec", f"open_basedir={self.root}")
        self.assertEqual([self.get().text for _ in range(2)], ["[false,false,false]"] * 2)


class DevelopmentServer(Site, Requests):
    start = Site.start_development_server

    def test_files(self):
        (self.root / "a.css").write_text("b {}")
        (self.folder / "secret.txt").write_text("secret")
        self.start()
        response = self.get("/a.css")
        self.assertEqual((response.text, response.header("Content-Type")), ("b {}", "text/css; charset=UTF-8"))
        for target in ("/../secret.txt", "/%2e%2e/secret.txt", "/a/../../secret.txt", "/..%2fsecret.txt", "/a.css%00.php", "/<b>.txt"):
            response = self.get(target)
            self.assertEqual(response.status, 404, target)
            self.assertNotIn("<b>", response.text)

    def test_router(self):
        (self.root / "a.txt").write_text("file")
        self.script("if ($_SERVER['REQUEST_URI'] === '/a.txt') return false; echo PHP_SAPI;", "router.php")
        self.start(router=[self.root / "router.php"])
        self.assertEqual((self.get("/a.txt").text, self.get("/other").text), ("file", "cli-server"))

    def test_chunked_body(self):
        self.script("echo $_POST['a'];")
        self.start()
        self.assertEqual(self.get("/", iter([b"a=1", b"23"]), FORM).text, "123")

    def test_bad_requests(self):
        self.script("echo 'well';")
        self.start()
        for request, status in [(b"nonsense\r\n\r\n", b"400"), (b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", b"400"),
                                (b"GET / HTTP/1.1\r\nA: " + b"a" * 82000, b"431"),
                                (b"POST / HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n", b"413")]:
            self.assertEqual(send_raw(self.port, request)[9:12], status)
        self.assertEqual(self.get().text, "well")


class BehindNginx(Site, Requests):
    def start(self, *settings):
        self.start_pool(ONE_WORKER, *settings)
        self.port = self.enterContext(nginx(self.folder, self.root, [self.socket]))

    def test_errors_of_any_size_leave_the_response_whole(self):
        self.script("error_log(str_repeat('e', $_GET['size'])); echo str_repeat('b', 5000);")
        self.start("log_errors=1")
        for size in (*range(3900, 4120), *range(8000, 8200, 20)):
            self.assertEqual(self.get(f"/index.php?size={size}").text, "b" * 5000, size)
        self.assertEqual((self.folder / "nginx.log").read_text().count("PHP message: eee"), 230)

    def test_finishing_early(self):
        self.script("echo PHP_SAPI; fastcgi_finish_request(); echo 'late'; while (!file_exists('go')) usleep(1000); touch('done');")
        self.start()
        self.assertEqual(self.get().text, "fpm-fcgi")
        (self.root / "go").touch()
        wait_until((self.root / "done").exists, "the script to go on")


class Pools(Site):
    def call(self, name="index.php", **variables):
        return call_fastcgi(self.socket, {"REQUEST_METHOD": "GET", "SCRIPT_NAME": f"/{name}", "DOCUMENT_ROOT": str(self.root),
                                          "SCRIPT_FILENAME": str(self.root / name), **variables})

    def check_configuration(self, directives):
        (self.folder / "a.conf").write_text(f"[www]\nlisten = {self.socket}\n{ONE_WORKER}{directives}\n")
        done = subprocess.run([ZOU, "--fpm", "-n", "-t", "-y", self.folder / "a.conf"], capture_output=True, text=True)
        return done.returncode, done.stderr

    def test_directives_are_named(self):
        status, message = self.check_configuration("user = nobody\nlisten.colour = red")
        self.assertEqual(status, 78)
        self.assertIn("a.conf:6] 'listen.colour' is not a directive that zou supports", message)
        status, message = self.check_configuration("user = nobody\r\nslowlog = /dev/null\r")
        self.assertEqual(status, 0)
        self.assertIn("'slowlog' is not supported, and is ignored", message)

    @unittest.skipUnless(os.geteuid() == 0, "only root can change its user")
    def test_workers_are_not_root(self):
        self.assertIn("please specify user and group other than root", self.check_configuration("")[1])
        self.folder.chmod(0o755)
        self.script("echo posix_getpwuid(posix_geteuid())['name'], posix_getuid() * posix_getgid() ? '' : ' root';")
        self.start_pool(ONE_WORKER + "user = nobody")
        self.assertEqual(self.call().text, "nobody")

    def test_only_php_files_run(self):
        self.script("echo 'ran';", "picture.jpg")
        self.start_pool()
        self.assertEqual([self.call(name).status for name in ("picture.jpg", "picture.jpg/x.php", "missing.php")], [403, 403, 404])

    def test_settings_and_environment(self):
        self.script("echo json_encode([ini_get('precision'), ini_set('memory_limit', '1G'), ini_get('memory_limit'), ini_get('user_agent'),"
                    "getenv('COLOUR'), getenv('PATH'), getenv('HTTP_PROXY'), ini_get('from')]);")
        (self.root / ".user.ini").write_text("user_agent = own\nmemory_limit = 2G\n")
        self.start_pool(ONE_WORKER + "php_value[precision] = 5\nphp_admin_value[memory_limit] = 20M\nenv[COLOUR] = red")
        self.assertEqual(json.loads(self.call(HTTP_PROXY="x", PHP_VALUE="from=me").body), ["5", False, "20M", "own", "red", False, False, "me"])
        self.assertFalse(json.loads(self.call().body)[-1])

    def test_open_basedir_of_one_request(self):
        self.script("echo (int) @is_dir('/');")
        self.start_pool()
        restricted = {"PHP_ADMIN_VALUE": f"open_basedir={self.root}"}
        self.assertEqual([self.call(**variables).text for variables in ({}, restricted) * 2], list("1010"))

    def test_a_remembered_search_follows_the_working_folder(self):
        for name in "ab":
            (self.root / name).mkdir()
            self.script(f"echo '{name}';", f"{name}/part.php")
        self.script("foreach (str_split($_GET['in']) as $name) { chdir(__DIR__ . \"/$name\"); include 'part.php'; }")
        self.start_pool(ONE_WORKER, "opcache.validate_timestamps=0")
        for order in ("a", "b", "abba"):
            self.assertEqual(self.call(QUERY_STRING=f"in={order}").text, order)

    def test_allowed_clients(self):
        self.script("echo 'in';")
        for allowed, is_served in (("127.0.0.1", True), ("127.0.0.2", False)):
            self.socket = free_port()
            (self.folder / "a.conf").write_text(f"[www]\nlisten = 127.0.0.1:{self.socket}\nlisten.allowed_clients = {allowed}\n{ONE_WORKER}")
            with server([ZOU, "--fpm", "-n", "-F", "-R", "-y", self.folder / "a.conf"], self.socket, self.folder / "log"):
                self.assertEqual(self.call() is not None, is_served)

    def test_status_and_logs(self):
        self.script("error_log('noted');")
        log = self.folder / "access.log"
        self.start_pool(ONE_WORKER + f'pm.status_path = /status\nping.path = /ping\naccess.log = {log}\naccess.format = "%m %r %s"')
        self.assertIn("noted", self.call().errors)
        self.assertEqual(self.call("ping").text, "pong")
        status = json.loads(self.call("status", QUERY_STRING="json").body)
        self.assertEqual((status["pool"], status["accepted conn"], status["total processes"]), ("www", 3, 1))
        self.assertTrue(log.read_text().startswith("GET /index.php 200\nGET /ping 200\n"))

    def test_a_lost_worker_costs_one_request(self):
        self.script("echo 'well';")
        self.script("posix_kill(getmypid(), 9);", "killed.php")
        self.script("sleep(100);", "stuck.php")
        self.start_pool(ONE_WORKER + "request_terminate_timeout = 2s")
        for name in ("killed.php", "stuck.php"):
            self.assertIsNone(self.call(name))
            self.assertEqual(self.call().text, "well")

    def test_bad_records(self):
        self.script("echo 'well';")
        self.start_pool()
        for request in (b"GET / HTTP/1.1\r\n\r\n", records(BEGIN, b"x")):
            self.assertEqual(send_raw(self.socket, request), b"")
        self.assertIsNone(self.call(HTTP_LARGE="x" * 2_000_000))
        self.assertEqual(self.call().text, "well")

    def test_process_managers(self):
        self.script("touch(getmypid() . '.pid'); while (count(glob('*.pid')) < 3) usleep(1000); echo getmypid();")
        for manager in ("ondemand", "dynamic\npm.min_spare_servers = 1\npm.max_spare_servers = 1"):
            with pool([ZOU, "--fpm", "-n"], self.socket, f"pm.max_children = 3\npm = {manager}"), ThreadPoolExecutor(3) as clients:
                self.assertEqual(len(set(clients.map(lambda _: self.call().text, range(3)))), 3)
            for mark in self.root.glob("*.pid"):
                mark.unlink()

    def test_a_reload_loses_no_request(self):
        self.script("usleep(1000); echo getenv('VERSION');")
        master = self.start_pool("pm = static\npm.max_children = 2\npm.max_requests = 20")
        configuration = self.socket.with_suffix(".conf")
        with ThreadPoolExecutor(4) as clients:
            for version in "123":
                calls = [clients.submit(self.call) for _ in range(200)]
                configuration.write_text(configuration.read_text() + f"env[VERSION] = {version}\n")
                master.send_signal(signal.SIGUSR2)
                wait_until(lambda: self.call().text == version, "the reload")
                self.assertEqual({call.result().status for call in calls}, {200})
        configuration.write_text("nonsense = 1")
        master.send_signal(signal.SIGUSR2)
        wait_until(lambda: "the old one stays" in self.socket.with_suffix(".log").read_text(), "the refusal")
        self.assertEqual(self.call().status, 200)


if __name__ == "__main__":
    unittest.main()
