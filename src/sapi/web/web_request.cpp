#include "sapi/web/web_request.h"

#include "base/address_space.h"
#include "base/ascii.h"
#include "base/permanent_use.h"
#include "ext/filter/functions.h"
#include "ext/session/session.h"
#include "ext/standard/encodings.h"
#include "ext/standard/headers.h"
#include "ext/standard/output_control.h"
#include "ext/standard/request_body.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/real_paths.h"
#include "runtime/settings.h"
#include "sapi/script.h"
#include "sapi/superglobals.h"
#include "vm/request.h"

#include <sys/stat.h>
#include <unistd.h>

namespace zou::sapi {

namespace {

constexpr size_t most_code_bytes = size_t{384} << 20;

void add_credentials(ArrayRc& server, std::string_view authorization) {
    if (equals_ignoring_case(authorization.substr(0, 7), "Digest "))
        server.set("PHP_AUTH_DIGEST"_s, String::make(authorization.substr(7)));
    const Rc<String> pair = equals_ignoring_case(authorization.substr(0, 6), "Basic ")
                                ? base64_decode(authorization.substr(6), false)
                                : nullptr;
    const size_t colon = pair ? pair->view().find(':') : std::string_view::npos;
    if (colon == std::string_view::npos) return;
    server.set("PHP_AUTH_USER"_s, String::make(pair->view().substr(0, colon)));
    if (colon + 1 < pair->size()) server.set("PHP_AUTH_PW"_s, String::make(pair->view().substr(colon + 1)));
}

ArrayRc server_variables(const Exchange& exchange) {
    ArrayRc server = server_interface == ServerInterface::FastCgi ? environment_variables() : ArrayRc();
    for (const auto& [name, value] : exchange.variables) server.set(String::make(name), String::make(value));
    add_credentials(server, exchange.variable("HTTP_AUTHORIZATION"));
    const auto [seconds, exactly] = time_of_request();
    server.set("REQUEST_TIME_FLOAT"_s, exactly);
    server.set("REQUEST_TIME"_s, seconds);
    if (!setting_flag("register_argc_argv")) return server;
    ArrayRc words;
    for (std::string_view rest = exchange.variable("QUERY_STRING"); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find('+'));
        words.append(String::make(word));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    server.set("argv"_s, words.get());
    server.set("argc"_s, words->size());
    return server;
}

void merge_into(ArrayRc& all, const Array* more) {
    for (const auto [key, value] : *more) {
        Value& cell = all.cell(key);
        cell.is_array() && value.is_array() ? merge_into(ArrayRc::in(cell), value.as_array()) : replace(cell, value);
    }
}

void read_input(const Exchange& exchange) {
    const std::string order = to_lower(setting_text("variables_order"));
    const auto is_wanted = [&](char letter) { return order.find(letter) != order.npos; };
    FormData query(setting_number("max_input_vars"), request_startup), cookies = query;
    add_signature_header();
    ParsedBody body;
    if (is_wanted('p') && exchange.variable("REQUEST_METHOD") == "POST" && setting_flag("enable_post_data_reading"))
        body = parse_posted_body();
    if (is_wanted('g')) query.read_query(exchange.variable("QUERY_STRING"), setting_text("arg_separator.input"));
    if (is_wanted('c')) cookies.read_cookies(exchange.variable("HTTP_COOKIE"));

    ArrayRc combined;
    for (const char letter : setting_text("request_order").empty() ? order : to_lower(setting_text("request_order")))
        merge_into(combined, letter == 'g'   ? query.variables
                             : letter == 'p' ? body.fields
                             : letter == 'c' ? cookies.variables
                                             : ArrayRc());
    set_input_variables({query.variables, body.fields, cookies.variables, body.files,
                         is_wanted('s') ? server_variables(exchange) : ArrayRc(), combined});
}

ArrayRc as_array(const Exchange::Pairs& pairs) {
    ArrayRc array;
    for (const auto& [name, value] : pairs) array.set(String::make(name), String::make(value));
    return array;
}

ArrayRc request_headers() { return as_array(web_exchange->request_headers()); }

ArrayRc headers_of_response() {
    ArrayRc headers;
    for (const std::string_view line : response_headers()) {
        if (const size_t colon = line.find(':'); colon != line.npos)
            headers.set(String::make(line.substr(0, colon)),
                        String::make(line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()))));
    }
    return headers;
}

bool finish_request() {
    if (web_exchange->is_finished) return false;
    end_output_buffers();
    web_exchange->finish();
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<request_headers>("apache_request_headers(): array"),
    alias("getallheaders", "apache_request_headers"),
    function<headers_of_response>("apache_response_headers(): array"),
    function<finish_request>("fastcgi_finish_request(): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void serve(Exchange& exchange, FunctionRef<void()> configure, FunctionRef<void()> script) {
    // What a script does to the process ends with it.
    static const mode_t mask = umask(0);
    umask(mask);
    web_exchange = &exchange;
    run_request([&] {
        configure();
        read_input(exchange);
        exchange.is_starting = false;
        start_configured_output_buffer();
        session::start_if_configured();
        script();
    });
    web_exchange = nullptr;
}

bool run_web_script(const std::string& path) {
    const RealPath* real = find_real_path(path);
    const std::string real_path = real ? real->path : "";
    if (!real || chdir(path.substr(0, std::max<size_t>(path.rfind('/'), 1)).c_str()) != 0) return false;
    include_configured_file("auto_prepend_file");
    const Unit* unit = load_file(String::make(real_path), SourceKind::MainFile);
    if (!unit) return false;
    run_compiled(*unit);
    include_configured_file("auto_append_file");
    return true;
}

bool is_worn_out() { return permanent_bytes_in_use() > affordable(most_code_bytes); }

} // namespace zou::sapi
