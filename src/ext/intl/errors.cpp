#include "ext/intl/errors.h"

#include "ext/setting_errors.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <unicode/uloc.h>
#include <unicode/uvernum.h>

namespace zou::intl {

namespace {

constinit RequestLocal<LastError> error_of_request;

int64_t get_error_code() { return last_error().code; }
Rc<String> get_error_message() { return String::make(last_error().text()); }
bool is_failure(int64_t code) { return static_cast<int32_t>(code) > 0; }
Rc<String> error_name(int64_t code) { return String::make(u_errorName(static_cast<UErrorCode>(code))); }

bool accepts_setting(std::string_view name, std::string_view value) {
    if (name == "intl.error_level" && std::strtol(std::string(value).c_str(), nullptr, 0) != 0) {
        raise_for_setting(E_DEPRECATED,
                          "Using a value different than 0 for intl.error_level is deprecated, as the intl.error_level "
                          "INI setting is deprecated. Instead the intl.use_exceptions INI setting should be enabled to "
                          "throw exceptions on errors or intl_get_error_code()/intl_get_error_message() should be used "
                          "to manually deal with errors");
    }
    return name != "intl.default_locale" || !value.empty();
}

constexpr BuiltinFunction functions[] = {
    function<get_error_code>("intl_get_error_code(): int"),
    function<get_error_message>("intl_get_error_message(): string"),
    function<is_failure>("intl_is_failure(int $errorCode): bool"),
    function<error_name>("intl_error_name(int $errorCode): string"),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class IntlException extends Exception")};
#define NAMED(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    constant("INTL_ICU_VERSION", U_ICU_VERSION),
    constant("INTL_ICU_DATA_VERSION", U_ICU_DATA_VERSION),
#include "ext/intl/error_codes.def"
};
#undef NAMED
ZOU_BUILTINS("intl", .functions = functions, .classes = classes, .constants = constants,
             .accepts_setting = accepts_setting);

} // namespace

std::string LastError::text() const { return message + (message.empty() ? "" : ": ") + u_errorName(code); }

std::string with_function_name(std::string_view message) {
    const Function* function = request.frame->function;
    return fmt::format("{}(): {}", function->is(modifier::top_level) ? "main" : function->qualified_name(), message);
}

LastError& last_error() { return *error_of_request; }

void fail(UErrorCode code, std::string_view message) { throw Failure{code, std::string(message)}; }

Value report(const Failure& failure, LastError* of_object) {
    const Function* function = request.frame->function;
    const LastError error{failure.code, failure.message.empty() ? "" : with_function_name(failure.message)};
    if (of_object) *of_object = error;
    if (!failure.is_private) last_error() = error;
    if (!failure.message.empty()) {
        if (function->name == "__construct"_s) throw_intl_exception(failure.message);
        const int64_t level = failure.is_private ? 0 : setting_number("intl.error_level");
        if (level) raise(static_cast<ErrorLevel>(level), error.message);
        if (setting_flag("intl.use_exceptions")) throw_intl_exception(failure.message);
    }
    const bool is_nullable = function->def || (function->return_type.mask & type_mask::null);
    return is_nullable ? Value() : binding::absent_result(request.frame);
}

void throw_intl_exception(std::string_view message) { throw_new("IntlException", with_function_name(message)); }

} // namespace zou::intl
