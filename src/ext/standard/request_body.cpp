// The body of the request, and the files uploaded with it. On the command line there are none.
#include "base/ascii.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou {

namespace {

void check_option(Key key, Value value) {
    constexpr std::string_view names =
        " max_file_uploads max_input_vars max_multipart_body_parts post_max_size upload_max_filesize ";
    if (key.is_int()) throw_value_error("Invalid integer key in $options argument");
    const std::string_view name = key.as_string()->view();
    if (name.empty()) throw_value_error("Invalid empty string key in $options argument");
    if (name.find(' ') != name.npos || names.find(' ' + to_lower(name) + ' ') == names.npos)
        throw_value_error("Invalid key \"{}\" in $options argument", name);
    if (!value.is_string() && !value.is_int())
        throw_value_error("Invalid {} value in $options argument", value_name(value));
    std::string problem;
    if (value.is_string()) parse_quantity(value.as_string()->view(), problem);
    if (!problem.empty()) warning("{}", problem);
}

ArrayRc request_parse_body(Array* options) {
    for (const auto [key, value] : *(options ? options : Array::empty())) check_option(key, value.deref());
    throw_new("RequestParseBodyException", "Request does not provide a content type");
}

bool is_uploaded_file(Path) { return false; }
bool move_uploaded_file(String*, Path) { return false; }

constexpr BuiltinFunction functions[] = {
    function<request_parse_body>("request_parse_body(?array $options = null): array"),
    function<is_uploaded_file>("is_uploaded_file(string $filename): bool"),
    function<move_uploaded_file>("move_uploaded_file(string $from, string $to): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
