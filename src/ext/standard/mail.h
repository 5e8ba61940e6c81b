// Handing mail to the program that `sendmail_path` names.
#pragma once

#include "value/value.h"

#include <string>

namespace zou {

std::string_view mail_line_end();
/// The additional headers, from a string or an array, as lines. Throws PHP's errors.
std::string mail_header_lines(Value headers, uint32_t argument);
bool send_mail(std::string_view to, std::string_view subject, std::string_view message, std::string_view headers,
               std::string_view parameters);

} // namespace zou
