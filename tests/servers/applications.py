"""Sets up Debian's web applications in a folder, with their calls to the outside turned off."""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlencode

from serving import Response, fetch

# They are older than PHP 8.5.
SETTINGS = ["-ddisplay_errors=0", "-dlog_errors=1", "-derror_reporting=E_ALL & ~E_DEPRECATED", "-dallow_url_fopen=0"]


def submit(port: int, target: str, fields: Mapping[str, object], headers: Mapping[str, str] = {}) -> Response:
    return fetch(port, target, urlencode(fields, doseq=True).encode(), {"Content-Type": "application/x-www-form-urlencoded", **headers})


def succeed(response: Response) -> Response:
    if response.status >= 400:
        raise RuntimeError(f"status {response.status}: {response.text[-2000:]}")
    return response


def place_laravel(folder: Path) -> Path:
    """Each of these returns the document root."""
    shutil.copytree(Path(__file__).parent / "laravel", folder)
    (folder / "bootstrap/cache").mkdir(parents=True)
    (folder / "storage").mkdir()
    (folder / "storage/blog.sqlite").touch()
    (folder / ".env").touch()
    return folder / "public"


def fill_laravel(port: int) -> None:
    succeed(submit(port, "/install", {}))
    for day in range(1, 29):
        succeed(submit(port, "/posts", {"author": f"author{day % 5}", "title": f"Day {day} <of> February", "tags[]": ["diary", "winter"],
                                        "body": "It snowed again. " * day, "published_at": f"2024-02-{day:02}"}))


def place_dokuwiki(folder: Path) -> Path:
    for name in ("attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp"):
        (folder / "data" / name).mkdir(parents=True)
    (folder / "local.php").write_text(f"<?php $conf['savedir'] = '{folder}/data'; $conf['updatecheck'] = $conf['dnslookups'] = 0;")
    (folder / "doku.php").write_text(f"<?php define('DOKU_CONF', '{folder}/'); require '/usr/share/dokuwiki/doku.php';")
    return folder


def fill_dokuwiki(port: int) -> Response:
    return submit(port, "/doku.php", {"id": "notes", "do": "save", "wikitext": "== Café ==\n**bold** <b>\n<code php>echo 1;</code>"})


def place_mediawiki(folder: Path, php: Sequence[str | Path]) -> Path:
    """`php` is the command that runs its installer."""
    home, root = Path("/usr/share/mediawiki"), folder / "public"
    root.mkdir(parents=True)
    options = {"dbtype": "sqlite", "dbpath": folder / "data", "confpath": folder, "scriptpath": "", "server": "http://127.0.0.1",
               "pass": "only for tests", "skins": "Vector", "extensions": "Cite,ParserFunctions"}
    installer = subprocess.run([*php, *SETTINGS, "-dregister_argc_argv=1", home / "maintenance/install.php",
                                *(f"--{name}={value}" for name, value in options.items()), "Winter", "editor"],
                               env={"PATH": "/usr/bin:/bin", "XDG_CACHE_HOME": str(folder), "MW_CONFIG_FILE": f"{folder}/LocalSettings.php"},
                               stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=100)
    if installer.returncode:
        raise RuntimeError(f"the installer failed:\n{installer.stdout}{installer.stderr}")
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(f"""
            $wgPingback = $wgEnableEmail = $wgUseInstantCommons = $wgRunJobsAsync = $wgEnableDnsBlacklist = false;
            $wgServer = WebRequest::detectServer();
            $wgCacheDirectory = $wgTmpDirectory = $wgUploadDirectory = '{folder}/data';
            $wgDBerrorLog = '{folder}/errors.log';
            $wgDebugLogGroups = array_fill_keys(['exception', 'error', 'fatal'], $wgDBerrorLog);
            $wgCategoryCollation = 'uca-default';
            $wgParserCacheType = CACHE_NONE;""")
    for name in ("index.php", "load.php", "api.php"):
        (root / name).write_text(f"<?php define('MW_CONFIG_FILE', '{folder}/LocalSettings.php'); require '{home}/{name}';")
    for name in ("resources", "skins"):
        (root / name).symlink_to(home / name)
    return root


def fill_mediawiki(port: int) -> Response:
    """Saves the page "Café" through the edit form."""
    form = succeed(fetch(port, "/index.php?title=Caf%C3%A9&action=edit")).text
    hidden = {name: value for value, name in re.findall(r'<input type="hidden" value="([^"]*)" name="(\w+)"', form)}
    text = ("== Cafe\u0301 ==\n'''bold''' <blink> [[Main Page|home]] {{formatnum:1234567.5}} {{#expr: 2^10 / 3 round 2}} "
            "{{#time: l j F Y|2024-02-29}} {{uc:straße}}<ref>A note.</ref>\n{|\n! a\n|-\n| b\n|}\n<references/>\n[[Category:Été]]")
    return submit(port, "/index.php?title=Caf%C3%A9&action=submit", {**hidden, "wpTextbox1": text, "wpSave": "1", "wpUnicodeCheck": "ℳ𝒲♥𝓊𝓃𝒾𝒸ℴ𝒹ℯ"})


def place_wordpress(folder: Path, database: Path) -> Path:
    """`database` is the socket of a MariaDB server."""
    # `ignore_dangling_symlinks` would drop the relative links to Debian's script libraries too.
    shutil.copytree("/usr/share/wordpress", folder,
                    ignore=lambda parent, names: [name for name in names if name == ".htaccess" or not Path(parent, name).exists()])
    constants = {"DB_NAME": "test", "DB_USER": "root", "DB_PASSWORD": "", "DB_HOST": f"localhost:{database}", "DB_CHARSET": "utf8mb4",
                 "DISABLE_WP_CRON": "1", "AUTOMATIC_UPDATER_DISABLED": "1"}
    (folder / "wp-config.php").write_text(
        "<?php " + "".join(f"define('{name}', '{value}');" for name, value in constants.items()) +
        "define('WP_HOME', 'http://' . $_SERVER['HTTP_HOST']); define('WP_SITEURL', WP_HOME);"
        "$table_prefix = 'wp_'; require ABSPATH . 'wp-settings.php';")
    (folder / "wp-content/mu-plugins").mkdir()
    (folder / "wp-content/mu-plugins/offline.php").write_text(
        "<?php add_filter('pre_http_request', fn() => new WP_Error('offline')); add_filter('pre_wp_mail', '__return_false');"
        "add_filter('pre_option_show_avatars', '__return_zero'); remove_action('wp_head', 'print_emoji_detection_script', 7);")
    return folder


def fill_wordpress(port: int) -> None:
    """Installs it, logs in and publishes five posts."""
    account = {"user_name": "editor", "admin_password": "for tests", "admin_password2": "for tests", "admin_email": "editor@example.org"}
    succeed(submit(port, "/wp-admin/install.php?step=2", {"weblog_title": "Winter", **account}))
    login = succeed(submit(port, "/wp-login.php", {"log": "editor", "pwd": "for tests"}))
    session = {"Cookie": "; ".join(value.split(";")[0] for name, value in login.headers if name == "Set-Cookie")}
    session["X-WP-Nonce"] = succeed(fetch(port, "/wp-admin/admin-ajax.php?action=rest-nonce", headers=session)).text
    for day in range(1, 6):
        post = {"title": f"Day {day} in the café", "status": "publish", "date": f"2024-02-0{day}T12:00:00",
                "content": '<!-- wp:paragraph --><p>It "snowed" -- again.</p><!-- /wp:paragraph -->' * day}
        succeed(submit(port, "/index.php?rest_route=/wp/v2/posts", post, session))
