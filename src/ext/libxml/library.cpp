// Starting libxml2, and what becomes of its diagnostics.
#include "ext/libxml/library.h"

#include "ext/libxml/io.h"
#include "ext/libxml/nodes.h"

#include <libxml/HTMLparser.h>
#include <libxml/xmlsave.h>
#include <libxml/xmlschemas.h>

#include <deque>

/// libxml2 asks ICU for an encoding that iconv lacks. Loading ICU could throw through it, so it is told there is none.
extern "C" UConverter* U_ICU_ENTRY_POINT_RENAME(__wrap_ucnv_open)(const char*, UErrorCode* status) {
    *status = U_UNSUPPORTED_ERROR;
    return nullptr;
}

namespace zou::xml {

namespace {

struct Error {
    int level = XML_ERR_ERROR, code = XML_ERR_INTERNAL_ERROR, column = 0, line = 0;
    std::string message, file;

    static Error of(const xmlError& error) {
        return {error.level,
                error.code,
                error.int2,
                error.line,
                error.message ? error.message : "",
                error.file ? error.file : ""};
    }
};

struct Diagnostics {
    bool are_internal = false;
    std::vector<Error> errors;
    std::string unfinished_line;
    std::deque<std::pair<ErrorLevel, std::string>> queued;
    uint32_t guards = 0;

    Diagnostics() {
        static bool has_started = false;
        if (std::exchange(has_started, true)) return;
        xmlInitParser();
        xmlSetGenericErrorFunc(nullptr, on_error);
        use_streams();
        watch_freed_nodes();
    }
    ~Diagnostics() {
        xmlSetStructuredErrorFunc(nullptr, nullptr);
        xmlResetLastError();
    }

    void add(ErrorLevel level, std::string message, const xmlParserCtxt* parser) {
        if (are_internal) return errors.push_back({.message = std::move(message)});
        if (!guards) return;
        if (const xmlParserInput* input = parser ? parser->input : nullptr)
            message += fmt::format(" in {}, line: {}", input->filename ? input->filename : "Entity", input->line);
        queued.emplace_back(level, std::move(message));
    }
};
constexpr RequestLocal<Diagnostics> diagnostics;

/// libxml2 gives a message in pieces, of which the last ends in a line break.
void add_piece(ErrorLevel level, void* parser, const char* format, va_list arguments) {
    char* piece = nullptr;
    if (vasprintf(&piece, format, arguments) < 0) return;
    std::string& line = diagnostics->unfinished_line += piece;
    std::free(piece);
    if (!line.ends_with('\n')) return;
    line.erase(line.find_last_not_of('\n') + 1);
    diagnostics->add(level, std::exchange(line, {}), static_cast<xmlParserCtxt*>(parser));
}

Rc<Object> to_object(const Error& error) {
    Rc<Object> object = instantiate(builtin_class<"LibXMLError">());
    Value* slot = object->slots();
    for (const Owned& value : {Owned(error.level), Owned(error.code), Owned(error.column),
                               Owned(String::make(error.message)), Owned(String::make(error.file)), Owned(error.line)})
        replace(*slot++, value);
    return object;
}

bool libxml_use_internal_errors(std::optional<bool> uses) {
    if (!uses) return diagnostics->are_internal;
    const xmlStructuredErrorFunc keep = [](void*, auto* error) { diagnostics->errors.push_back(Error::of(*error)); };
    if (!*uses) diagnostics->errors.clear();
    const bool used = std::exchange(diagnostics->are_internal, *uses);
    xmlSetStructuredErrorFunc(nullptr, *uses ? keep : nullptr);
    return used;
}

Rc<Object> libxml_get_last_error() {
    if (diagnostics->are_internal) return diagnostics->errors.empty() ? nullptr : to_object(diagnostics->errors.back());
    const xmlError* last = xmlGetLastError();
    return last ? to_object(Error::of(*last)) : nullptr;
}

ArrayRc libxml_get_errors() {
    ArrayRc list;
    for (const Error& error : diagnostics->errors) list.append(to_object(error));
    return list;
}

void libxml_clear_errors() {
    diagnostics->errors.clear();
    xmlResetLastError();
}

constexpr BuiltinFunction functions[] = {
    function<libxml_use_internal_errors>("libxml_use_internal_errors(?bool $use_errors = null): bool"),
    function<libxml_get_last_error>("libxml_get_last_error(): LibXMLError|false"),
    function<libxml_get_errors>("libxml_get_errors(): array"),
    function<libxml_clear_errors>("libxml_clear_errors(): void"),
};
constexpr const char* error_properties[] = {"int $level",      "int $code",    "int $column",
                                            "string $message", "string $file", "int $line"};
constexpr BuiltinClass classes[] = {BuiltinClass("class LibXMLError").with(error_properties)};
constexpr BuiltinConstant constants[] = {
    constant("LIBXML_VERSION", LIBXML_VERSION),
    constant("LIBXML_DOTTED_VERSION", LIBXML_DOTTED_VERSION),
    constant("LIBXML_LOADED_VERSION", LIBXML_VERSION_STRING),
    constant("LIBXML_RECOVER", XML_PARSE_RECOVER),
    constant("LIBXML_NOENT", XML_PARSE_NOENT),
    constant("LIBXML_NO_XXE", no_external_entities),
    constant("LIBXML_DTDLOAD", XML_PARSE_DTDLOAD),
    constant("LIBXML_DTDATTR", XML_PARSE_DTDATTR),
    constant("LIBXML_DTDVALID", XML_PARSE_DTDVALID),
    constant("LIBXML_NOERROR", XML_PARSE_NOERROR),
    constant("LIBXML_NOWARNING", XML_PARSE_NOWARNING),
    constant("LIBXML_NOBLANKS", XML_PARSE_NOBLANKS),
    constant("LIBXML_XINCLUDE", XML_PARSE_XINCLUDE),
    constant("LIBXML_NSCLEAN", XML_PARSE_NSCLEAN),
    constant("LIBXML_NOCDATA", XML_PARSE_NOCDATA),
    constant("LIBXML_NONET", XML_PARSE_NONET),
    constant("LIBXML_PEDANTIC", XML_PARSE_PEDANTIC),
    constant("LIBXML_COMPACT", XML_PARSE_COMPACT),
    constant("LIBXML_NOXMLDECL", XML_SAVE_NO_DECL),
    constant("LIBXML_PARSEHUGE", XML_PARSE_HUGE),
    constant("LIBXML_BIGLINES", XML_PARSE_BIG_LINES),
    constant("LIBXML_NOEMPTYTAG", XML_SAVE_NO_EMPTY),
    constant("LIBXML_SCHEMA_CREATE", XML_SCHEMA_VAL_VC_I_CREATE),
    constant("LIBXML_HTML_NOIMPLIED", HTML_PARSE_NOIMPLIED),
    constant("LIBXML_HTML_NODEFDTD", HTML_PARSE_NODEFDTD),
    constant("LIBXML_ERR_NONE", XML_ERR_NONE),
    constant("LIBXML_ERR_WARNING", XML_ERR_WARNING),
    constant("LIBXML_ERR_ERROR", XML_ERR_ERROR),
    constant("LIBXML_ERR_FATAL", XML_ERR_FATAL),
};
ZOU_BUILTINS("libxml", .functions = functions, .classes = classes, .constants = constants);

} // namespace

int length_of(std::string_view text) {
    if (text.size() > INT_MAX) throw_value_error("Input string is too long");
    return static_cast<int>(text.size());
}

void start_library() { *diagnostics; }

Guard::Guard() { ++diagnostics->guards; }

Guard::~Guard() {
    --diagnostics->guards;
    if (!has_reported_) diagnostics->queued.clear();
}

void Guard::report() {
    raise_queued_warnings();
    has_reported_ = true;
}

void raise_queued_warnings() {
    check_pending_exception();
    auto& queued = diagnostics->queued;
    if (queued.empty()) return;
    // An error handler may use libxml2 too.
    for (const auto& [level, message] : std::exchange(queued, {})) {
        level == E_NOTICE ? function_notice("{}", message) : function_warning("{}", message);
    }
}

void report_error(std::string_view message) {
    guarded([&] { return diagnostics->add(E_WARNING, std::string(message), nullptr), true; });
}

void report_error_at(std::string message, std::string_view file, int line, int column) {
    if (!diagnostics->are_internal) return report_error(message);
    diagnostics->errors.push_back(
        {.column = column, .line = line, .message = std::move(message), .file = std::string(file)});
}

void on_error(void*, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(E_WARNING, nullptr, format, arguments);
    va_end(arguments);
}

void on_parser_error(void* parser, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(E_WARNING, parser, format, arguments);
    va_end(arguments);
}

void on_parser_warning(void* parser, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(E_NOTICE, parser, format, arguments);
    va_end(arguments);
}

} // namespace zou::xml
