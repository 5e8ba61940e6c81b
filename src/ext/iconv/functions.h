// Converting and measuring text in any character set that the C library knows.
#pragma once

#include "ext/iconv/converter.h"

#include <string>

namespace zou {

/// The internal encoding for null.
std::string charset_argument(String* encoding);
/// False after a warning if the name is too long.
bool is_usable_charset(std::string_view name);
/// Raises PHP's diagnostic, unless the conversion was complete.
void report_conversion(Conversion result, std::string_view from, std::string_view to);
/// Null after a diagnostic.
Rc<String> convert_or_report(std::string_view text, const char* from, const char* to);
/// The output handler "ob_iconv_handler", which is no function.
Rc<String> convert_output_with_iconv(std::string_view content, int phase);

} // namespace zou
