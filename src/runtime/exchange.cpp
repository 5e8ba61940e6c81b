#include "runtime/exchange.h"

#include <algorithm>

namespace zou {

constinit ServerInterface server_interface = ServerInterface::CommandLine;
constinit Exchange* web_exchange = nullptr;

std::string_view server_interface_name() {
    constexpr std::string_view names[] = {"cli", "cli-server", "fpm-fcgi"};
    return names[static_cast<size_t>(server_interface)];
}

bool is_offered_by_interface(std::string_view name) {
    using enum ServerInterface;
    if (name == "STDIN" || name == "STDOUT" || name == "STDERR" || name == "dl") return server_interface == CommandLine;
    if (name == "cli_set_process_title" || name == "cli_get_process_title") return server_interface != FastCgi;
    if (name == "getallheaders" || name == "apache_request_headers") return server_interface != CommandLine;
    if (name == "apache_response_headers") return server_interface == DevelopmentServer;
    if (name == "fastcgi_finish_request" || name == "fpm_get_status") return server_interface == FastCgi;
    return true;
}

const std::string* Exchange::find_variable(std::string_view name) const {
    // A server may send one twice, and then means the last.
    const auto found =
        std::find_if(variables.rbegin(), variables.rend(), [name](auto& pair) { return pair.first == name; });
    return found == variables.rend() ? nullptr : &found->second;
}

std::string_view Exchange::variable(std::string_view name) const {
    const std::string* value = find_variable(name);
    return value ? std::string_view(*value) : "";
}

} // namespace zou
