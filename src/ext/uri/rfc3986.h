// The syntax, normalisation and resolution of URIs by RFC 3986.
#pragma once

#include "ext/uri/parts.h"

namespace zou::uri::rfc3986 {

bool is_scheme(std::string_view text);
bool is_user_info(std::string_view text);
bool is_host(std::string_view text);
bool is_path(std::string_view text);
/// A fragment has the same form.
bool is_query(std::string_view text);

/// Empty unless the text is a URI reference.
std::optional<Parts> parse(std::string_view text);
void set_user_info(Parts& parts, std::string_view text);
/// `base` has a scheme.
Parts resolve(const Parts& base, Parts reference);
Parts normalize(Parts parts);
/// Keeps a path whose first segment has a colon from being taken for a scheme.
void protect_path(Parts& parts);
/// An IPv6 address is written in full.
std::string to_text(const Parts& parts);

} // namespace zou::uri::rfc3986
