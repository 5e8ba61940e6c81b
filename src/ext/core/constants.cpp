// The constants of the engine, and the functions that define and read constants.
#include "base/installation.h"
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/exchange.h"
#include "runtime/name_lookup.h"
#include "runtime/visiting.h"

#include <cfloat>
#include <climits>
#include <ctime>
#include <sys/select.h>
#include <sys/stat.h>

namespace zou {

namespace {

/// A constant holds no references.
Owned without_references(Value value) {
    value = value.deref();
    if (!value.is_array() || value.as_array()->is_permanent()) return value;
    const Visit visit(value.as_array());
    if (visit.is_repeated()) throw_argument_error(2, "cannot be a recursive array");
    ArrayRc copy = value.as_array();
    for (const auto [key, element] : *value.as_array()) {
        if (!element.is_reference() && !element.is_array()) continue;
        Owned plain = without_references(element);
        if (element.is_reference() || plain.bits != element.bits) copy.set(key, std::move(plain));
    }
    return copy;
}

bool define(String* name, Value value, bool is_case_insensitive) {
    if (name->view().find("::") != std::string_view::npos) throw_argument_error(1, "cannot be a class constant");
    if (is_case_insensitive) {
        function_warning(
            "Argument #3 ($case_insensitive) is ignored since declaration of case-insensitive constants is "
            "no longer supported");
    }
    return declare_constant(name, without_references(value));
}

/// Null if there is no such class and it need not exist.
Class* class_in_constant_name(std::string_view name, bool must_exist) {
    const Frame* frame = current_user_frame();
    for (const std::string_view keyword : {"self", "parent", "static"}) {
        if (!equals_ignoring_case(name, keyword)) continue;
        Class* klass = !frame ? nullptr : keyword == "static" ? frame->context().late_static() : frame->function->scope;
        if (!klass) throw_error("Cannot access \"{}\" when no class scope is active", keyword);
        if (keyword != "parent") return klass;
        if (!klass->parent) throw_error("Cannot access \"parent\" when current class scope has no parent");
        return klass->parent;
    }
    return must_exist ? require_class(name) : find_or_autoload_class(name);
}

/// Where the last "::" is.
size_t class_end_in(std::string_view name) { return name.find(':') == name.npos ? name.npos : name.rfind("::"); }

bool defined(String* text) {
    const std::string_view name = text->view();
    const size_t colons = class_end_in(name);
    if (colons == std::string_view::npos) return constant_named(text) != nullptr;
    const Class* klass = class_in_constant_name(name.substr(0, colons), false);
    const ClassConstant* constant = klass ? klass->constants.find(name.substr(colons + 2)) : nullptr;
    return constant && klass->kind != ClassKind::Trait && can_read(*constant, current_scope());
}

Value value_of_named_constant(String* text) {
    const std::string_view name = text->view();
    if (const size_t colons = class_end_in(name); colons != std::string_view::npos) {
        Class* klass = class_in_constant_name(unqualified(name.substr(0, colons)), true);
        return resolve_class_constant(klass, String::make(name.substr(colons + 2)), current_scope()).cell->deref();
    }
    const Constant* constant = constant_named(text);
    if (!constant) throw_error("Undefined constant \"{}\"", unqualified(name).data());
    if (constant->is_deprecated) report_deprecated_constant(*constant);
    return constant->value;
}

ArrayRc get_defined_constants(bool categorizes) {
    ArrayRc all;
    const auto add = [&](std::string_view category, String* name, Value value) {
        if (!categorizes) return all.set(name, value);
        Value& group = all.cell(intern(category));
        if (group.is_null()) group = ArrayRc().leak();
        ArrayRc::in(group).set(name, value);
    };
    for (const BuiltinTables& tables : builtin_tables()) {
        for (const BuiltinConstant& constant : tables.constants)
            if (is_offered_by_interface(constant.name)) add(tables.extension, intern(constant.name), constant.value());
    }
    for_each_user_constant([&](const Constant& constant) { add("user", constant.name, constant.value); });
    return all;
}

Owned in_installation(std::string_view folder) { return String::make(installed_path(folder)); }

/// When the executable was written, in the form of `__DATE__` and `__TIME__`, which would make builds differ.
Owned build_date() {
    struct stat status{};
    stat(running_executable, &status);
    char text[32];
    return String::make({text, std::strftime(text, sizeof text, "%b %e %Y %H:%M:%S", std::gmtime(&status.st_mtime))});
}

constexpr BuiltinFunction functions[] = {
    function<define>("define(string $constant_name, mixed $value, bool $case_insensitive = false): bool"),
    function<defined>("defined(string $constant_name): bool").repeatable(),
    function<value_of_named_constant>("constant(string $name): mixed").repeatable(),
    function<get_defined_constants>("get_defined_constants(bool $categorize = false): array"),
};

constexpr BuiltinConstant constants[] = {
    constant("TRUE", true),
    constant("FALSE", false),
    constant("NULL", nullptr),
    constant("ZEND_THREAD_SAFE", false),
    constant("ZEND_DEBUG_BUILD", false),
    constant("PHP_VERSION", "8.5.9"),
    constant("PHP_MAJOR_VERSION", 8),
    constant("PHP_MINOR_VERSION", 5),
    constant("PHP_RELEASE_VERSION", 9),
    constant("PHP_EXTRA_VERSION", ""),
    constant("PHP_VERSION_ID", 80509),
    constant("PHP_ZTS", false),
    constant("PHP_DEBUG", false),
    constant("PHP_OS", "Linux"),
    constant("PHP_OS_FAMILY", "Linux"),
    constant("DEFAULT_INCLUDE_PATH", ".:/usr/share/php"),
    constant("PHP_SHLIB_SUFFIX", "so"),
    constant("PHP_EOL", "\n"),
    constant("PHP_MAXPATHLEN", PATH_MAX),
    constant("PHP_INT_MAX", INT64_MAX),
    constant("PHP_INT_MIN", INT64_MIN),
    constant("PHP_INT_SIZE", 8),
    constant("PHP_FD_SETSIZE", FD_SETSIZE),
    constant("PHP_FLOAT_DIG", DBL_DIG),
    constant("PHP_FLOAT_EPSILON", DBL_EPSILON),
    constant("PHP_FLOAT_MAX", DBL_MAX),
    constant("PHP_FLOAT_MIN", DBL_MIN),
    constant("UPLOAD_ERR_OK", 0),
    constant("UPLOAD_ERR_INI_SIZE", 1),
    constant("UPLOAD_ERR_FORM_SIZE", 2),
    constant("UPLOAD_ERR_PARTIAL", 3),
    constant("UPLOAD_ERR_NO_FILE", 4),
    constant("UPLOAD_ERR_NO_TMP_DIR", 6),
    constant("UPLOAD_ERR_CANT_WRITE", 7),
    constant("UPLOAD_ERR_EXTENSION", 8),
    computed_constant("PHP_SAPI", []() -> Owned { return intern(server_interface_name()); }),
    computed_constant("PHP_BINARY", []() -> Owned { return String::make(executable_path()); }),
    computed_constant("PHP_BINDIR", []() -> Owned { return String::make(executable_folder()); }),
    computed_constant("PHP_PREFIX", []() -> Owned { return String::make(installation_prefix()); }),
    computed_constant("PHP_SBINDIR", [] { return in_installation("/sbin"); }),
    computed_constant("PHP_MANDIR", [] { return in_installation("/share/man"); }),
    computed_constant("PHP_LIBDIR", [] { return in_installation("/lib/zou"); }),
    computed_constant("PHP_EXTENSION_DIR", [] { return in_installation("/lib/zou"); }),
    computed_constant("PEAR_EXTENSION_DIR", [] { return in_installation("/lib/zou"); }),
    computed_constant("PHP_DATADIR", [] { return in_installation("/share/zou"); }),
    computed_constant("PHP_SYSCONFDIR", [] { return in_installation("/etc"); }),
    computed_constant("PHP_LOCALSTATEDIR", [] { return in_installation("/var"); }),
    computed_constant("PHP_CONFIG_FILE_PATH", [] { return in_installation("/etc/zou"); }),
    computed_constant("PHP_BUILD_DATE", build_date),
    constant("PHP_CONFIG_FILE_SCAN_DIR", ""),
    constant("PEAR_INSTALL_DIR", "/usr/share/php"),
    constant("ZEND_VM_KIND", "ZEND_VM_KIND_TAILCALL"),
};

ZOU_BUILTINS("Core", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
