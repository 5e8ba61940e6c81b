// The development server's answer to one request: by a script, a file or an error page.
#pragma once

#include "sapi/web/http_request.h"
#include "sapi/web/sockets.h"

namespace zou::sapi {

struct Site {
    std::string root, router; ///< The router is empty if there is none.
    Endpoint endpoint;
    bool is_quiet = false;

    /// A line on standard error, after the time.
    static void log(std::string_view message);
};

void respond(const Site& site, Connection& client, HttpRequest request);
/// For a request that could not be read.
void refuse(Connection& client, int status, std::string_view explanation);

} // namespace zou::sapi
