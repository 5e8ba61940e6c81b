#pragma once

#include <optional>
#include <span>
#include <string>

namespace zou {

/// What `header()` does.
void set_header(std::string_view line, bool replaces);
void remove_headers_starting_with(std::string_view start);
/// The headers that the script has set, even where `headers_list` shows none.
std::span<const std::string> response_headers();
/// The media type of the first Content-Type that the script has set, without its parameters.
std::optional<std::string> declared_media_type();

/// For a server: `X-Powered-By` as a request starts, and the type as its headers are sent.
void add_signature_header();
void add_default_content_type();

} // namespace zou
