// `phpinfo` and `phpcredits`, as text. They have PHP's layout and labels, and say only what is true of zou.
#include "ext/standard/information.h"

#include "base/ascii.h"
#include "ext/standard/dump.h"
#include "ext/standard/ini_files.h"
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/exchange.h"
#include "runtime/output.h"
#include "runtime/settings.h"

#include <algorithm>
#include <unistd.h>

namespace zou {

namespace {

constexpr std::string_view rule = "\n\n _______________________________________________________________________\n\n";

/// The settings that are shown as On or Off.
constexpr std::string_view switches =
    " allow_url_fopen allow_url_include assert.active assert.bail assert.exception assert.warning"
    " auto_detect_line_endings auto_globals_jit display_startup_errors enable_dl enable_post_data_reading expose_php"
    " fatal_error_backtraces file_uploads html_errors ignore_repeated_errors ignore_repeated_source ignore_user_abort"
    " implicit_flush intl.use_exceptions"
    " log_errors mail.add_x_header mail.mixed_lf_and_crlf mbstring.encoding_translation"
    " mbstring.strict_detection opcache.dups_fix opcache.enable opcache.enable_cli opcache.enable_file_override"
    " opcache.file_cache_consistency_checks opcache.file_cache_only opcache.file_cache_read_only"
    " opcache.huge_code_pages opcache.protect_memory opcache.record_warnings opcache.revalidate_path"
    " opcache.save_comments opcache.use_cwd opcache.validate_permission opcache.validate_root"
    " opcache.validate_timestamps pcre.jit phar.readonly phar.require_hash"
    " register_argc_argv report_memleaks report_zend_debug short_open_tag"
    " session.auto_start session.cookie_httponly session.cookie_partitioned session.cookie_secure session.lazy_write"
    " session.upload_progress.cleanup session.upload_progress.enabled session.use_cookies session.use_only_cookies"
    " session.use_strict_mode session.use_trans_sid"
    " xmlrpc_errors zend.detect_unicode zend.enable_gc zend.exception_ignore_args zend.multibyte zend.signal_check"
    " zlib.output_compression ";

/// How an extension says that it is there, unless that is "<name> support".
constexpr std::pair<std::string_view, std::string_view> support_labels[] = {
    {"bcmath", "BCMath support"},
    {"ctype", "ctype functions"},
    {"curl", "cURL support"},
    {"date", "date/time support"},
    {"dom", "DOM/XML"},
    {"filter", "Input Validation and Filtering"},
    {"intl", "Internationalization support"},
    {"libxml", "libXML support"},
    {"mbstring", "Multibyte Support"},
    {"mysqli", "MysqlI Support"},
    {"openssl", "OpenSSL support"},
    {"pcre", "PCRE (Perl Compatible Regular Expressions) Support"},
    {"pdo_sqlite", "PDO Driver for SQLite 3.x"},
    {"pdo_mysql", "PDO Driver for MySQL"},
    {"pdo_pgsql", "PDO Driver for PostgreSQL"},
    {"Phar", "Phar: PHP Archive support"},
    {"posix", "POSIX support"},
    {"readline", "Readline Support"},
    {"Reflection", "Reflection"},
    {"session", "Session Support"},
    {"sqlite3", "SQLite3 support"},
    {"tokenizer", "Tokenizer Support"},
    {"uri", "URI support"},
    {"xml", "XML Support"},
    {"xmlreader", "XMLReader"},
    {"xmlwriter", "XMLWriter"},
    {"zip", "Zip"},
    {"zlib", "ZLib Support"},
};

void print_row(std::string_view label, std::string_view value) {
    write_output(fmt::format("{} => {}\n", label, value));
}

std::string_view constant_text(std::string_view name) { return find_constant(name)->value.as_string()->view(); }

/// What a built-in without arguments returns, a list being joined by commas.
std::string answer_of(std::string_view function) {
    const Callable callable{find_builtin_function(function)};
    if (!callable) return "disabled";
    const Owned answer = call(callable);
    if (!answer.is_array()) return std::string(to_string(answer)->view());
    std::string text;
    for (const auto entry : *answer.as_array())
        text.append(text.empty() ? "" : ", ").append(to_string(entry.value)->view());
    return text;
}

std::string_view shown_value(std::string_view name, std::string_view value) {
    const std::string lower = to_lower(value);
    const bool is_on = lower == "on" || lower == "yes" || lower == "true" || std::strtol(lower.c_str(), nullptr, 10);
    if (name == "display_errors")
        return lower == "stderr" || lower == "2" ? "STDERR" : is_on || lower == "stdout" ? "STDOUT" : "Off";
    if (switches.find(fmt::format(" {} ", name)) != switches.npos) return is_on ? "On" : "Off";
    return value.empty() ? "no value" : value;
}

void print_general() {
    print_row("PHP Version", constant_text("PHP_VERSION"));
    write_output("\n");
    print_row("System", answer_of("php_uname"));
    print_row("Compiler", __VERSION__);
    constexpr const char* interfaces[] = {"Command Line Interface", "Built-in HTTP server", "FPM/FastCGI"};
    print_row("Server API", interfaces[static_cast<size_t>(server_interface)]);
    print_row("Virtual Directory Support", "disabled");
    print_row("Loaded Configuration File", configured_value("cfg_file_path").value_or("(none)"));
    print_row("Scan this dir for additional .ini files", scanned_ini.folders.empty() ? "(none)" : scanned_ini.folders);
    print_row("Additional .ini files parsed", scanned_ini.files.empty() ? "(none)" : scanned_ini.files);
    print_row("PHP Integer Size", "64 bits");
    print_row("Debug Build", "no");
    print_row("Thread Safety", "disabled");
    print_row("IPv6 Support", "enabled");
    write_output("\n");
    print_row("Registered PHP Streams", answer_of("stream_get_wrappers"));
    print_row("Registered Stream Socket Transports", answer_of("stream_get_transports"));
    print_row("Registered Stream Filters", answer_of("stream_get_filters"));
    write_output("\nThis program is zou, an engine for the PHP language.\n");
}

void print_environment() {
    write_output("\nEnvironment\n\n");
    print_row("Variable", "Value");
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        if (const size_t equals = text.find('='); equals != text.npos)
            print_row(text.substr(0, equals), text.substr(equals + 1));
    }
    write_output("\n");
}

void print_variables() {
    write_output("\nPHP Variables\n\n");
    print_row("Variable", "Value");
    for (String* name : {"_REQUEST"_s, "_GET"_s, "_POST"_s, "_FILES"_s, "_COOKIE"_s, "_SERVER"_s, "_ENV"_s}) {
        const Value* cell = global_variables().find(name);
        const Owned variables = cell ? cell->deref() : Value();
        if (!variables.is_array()) continue;
        for (const auto [key, value] : *variables.as_array()) {
            StringBuilder text;
            print_readably(text, value.deref());
            print_row(fmt::format("${}['{}']", name->view(), to_string(key.to_value())->view()), text.view());
        }
    }
}

enum CreditsPart : int64_t {
    CREDITS_GROUP = 1,
    CREDITS_GENERAL = 2,
    CREDITS_SAPI = 4,
    CREDITS_MODULES = 8,
    CREDITS_DOCS = 16,
    CREDITS_FULLPAGE = 32,
    CREDITS_QA = 64,
    CREDITS_ALL = 0xFFFFFFFF,
};

bool phpcredits(int64_t parts) {
    write_output("PHP Credits\n");
    if (parts & CREDITS_GENERAL)
        write_output("\nLanguage Design & Concept\nThe PHP project, https://www.php.net/credits.php\n");
    if (parts & (CREDITS_GENERAL | CREDITS_SAPI | CREDITS_MODULES | CREDITS_DOCS))
        write_output("\nThis Engine, its Extensions and its Manual\nThe zou authors\n");
    return true;
}

bool phpinfo(int64_t parts) { return print_information(parts), true; }

constexpr BuiltinFunction functions[] = {
    function<phpinfo>("phpinfo(int $flags = INFO_ALL): true"),
    function<phpcredits>("phpcredits(int $flags = CREDITS_ALL): true"),
};
#define NAMED(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    NAMED(INFO_GENERAL),     NAMED(INFO_CREDITS),     NAMED(INFO_CONFIGURATION), NAMED(INFO_MODULES),
    NAMED(INFO_ENVIRONMENT), NAMED(INFO_VARIABLES),   NAMED(INFO_LICENSE),       NAMED(INFO_ALL),
    NAMED(CREDITS_GROUP),    NAMED(CREDITS_GENERAL),  NAMED(CREDITS_SAPI),       NAMED(CREDITS_MODULES),
    NAMED(CREDITS_DOCS),     NAMED(CREDITS_FULLPAGE), NAMED(CREDITS_QA),         NAMED(CREDITS_ALL),
};
#undef NAMED
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

std::vector<std::string_view> extension_names() {
    std::vector<std::string_view> names;
    for (const BuiltinTables& tables : builtin_tables()) names.emplace_back(tables.extension);
    std::sort(names.begin(), names.end(), [](auto a, auto b) { return to_lower(a) < to_lower(b); });
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

void print_settings_of(std::string_view extension) {
    std::string rows;
    for_each_setting([&](const SettingState& setting) {
        if (setting.extension != extension) return;
        rows += fmt::format("{} => {} => {}\n", setting.name, shown_value(setting.name, setting.value.value_or("")),
                            shown_value(setting.name, setting.initial_value.value_or("")));
    });
    if (!rows.empty()) write_output("\nDirective => Local Value => Master Value\n" + rows);
}

void print_extension_information(std::string_view extension) {
    write_output(fmt::format("\n{}\n\n", extension));
    std::string label = fmt::format("{} support", extension);
    for (const auto& [name, special] : support_labels)
        if (name == extension) label = special;
    extension == "Core" ? print_row("PHP Version", constant_text("PHP_VERSION")) : print_row(label, "enabled");
    if (extension == "date") print_row("Default timezone", answer_of("date_default_timezone_get"));
    if (extension == "pcre") {
        print_row("PCRE Library Version", constant_text("PCRE_VERSION"));
        print_row("PCRE JIT Support", to_bool(find_constant("PCRE_JIT_SUPPORT")->value) ? "enabled" : "disabled");
    }
    print_settings_of(extension);
}

void print_information(int64_t parts) {
    write_output("phpinfo()\n");
    if (parts & INFO_GENERAL) print_general();
    if (parts & INFO_CONFIGURATION) {
        write_output(fmt::format("{}\nConfiguration\n", rule));
        if (!(parts & INFO_MODULES)) write_output("\nPHP Core\n"), print_settings_of("Core");
    }
    if (parts & INFO_MODULES) {
        for (const std::string_view extension : extension_names()) print_extension_information(extension);
        write_output("\nAdditional Modules\n\nModule Name\n");
    }
    if (parts & INFO_ENVIRONMENT) print_environment();
    if (parts & INFO_VARIABLES) print_variables();
    if (parts & INFO_CREDITS) write_output(rule), phpcredits(CREDITS_ALL);
    if (parts & INFO_LICENSE)
        write_output("\nLicense\nzou is free software under the MIT License, whose text is in its file LICENSE.\n");
}

} // namespace zou
