// Settings that come with a request: from `.user.ini` files, and from the web server.
#pragma once

#include "runtime/exchange.h"

namespace zou::sapi::fpm {

void apply_request_settings(const Exchange& exchange, std::string_view script);

} // namespace zou::sapi::fpm
