// PDOException, and the reports of failures.
#include "ext/pdo/handle.h"
#include "runtime/exceptions.h"

namespace zou::pdo {

namespace {

constexpr struct {
    char state[6];
    char text[65];
} descriptions[] = {
#define STATE(state, text) {state, text},
#include "ext/pdo/states.def"
#undef STATE
};

std::string headline(std::string_view state) {
    const char* description = "<<Unknown error>>";
    for (const auto& [known, text] : descriptions) description = known == state ? text : description;
    return fmt::format("SQLSTATE[{}]: {}", state, description);
}

[[noreturn]] void throw_failure(std::string_view message, Owned code, ArrayRc info) {
    Rc<Object> exception = make_exception(builtin_class<"PDOException">(), message);
    replace(slot_of(exception, ExceptionSlot::Code), std::move(code));
    write_property(exception, "errorInfo"_s, info, nullptr, false);
    throw_object(std::move(exception));
}

constexpr const char* properties[] = {"protected $code = 0", "?array $errorInfo = null"};
constexpr BuiltinClass classes[] = {BuiltinClass("class PDOException extends RuntimeException").with(properties)};
ZOU_BUILTINS("PDO", .classes = classes);

} // namespace

Rc<String> code_of(const Failure& status) { return status.state.empty() ? nullptr : String::make(status.state); }

ArrayRc info_of(const Failure& status) {
    const bool has_details = !status.message.empty();
    ArrayRc info;
    info.append(String::make(status.state));
    info.append(has_details ? Value(status.code) : Value());
    info.append(has_details ? Owned(String::make(status.message)) : Owned());
    return info;
}

void refuse_connection(const Failure& failure) {
    throw_failure(fmt::format("SQLSTATE[{}] [{}] {}", failure.state, failure.code, failure.message), failure.code,
                  info_of(failure));
}

bool Handle::report(Failure& into) const {
    if (const Failure own = connection->failure; own.is_own) return report_own(into, own.state.c_str(), own.message);
    into = connection->failure;
    if (into.state.empty()) clear(into);
    if (error_mode == silent || into.message.empty()) return false;
    const std::string message = fmt::format("{}: {} {}", headline(into.state), into.code, into.message);
    if (error_mode == throws) throw_failure(message, code_of(into), info_of(into));
    return function_warning("{}", message), false;
}

bool Handle::report_own(Failure& into, const char* state, std::string_view detail) const {
    into = {state};
    const std::string message = fmt::format("{}{}{}", headline(state), detail.empty() ? "" : ": ", detail);
    const Value info[] = {intern(state), 0};
    if (error_mode == throws) throw_failure(message, code_of(into), ArrayRc::list_of(info));
    return function_warning("{}", message), false;
}

} // namespace zou::pdo
