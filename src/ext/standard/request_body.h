// The body of a web request: as bytes, and as a form with its uploaded files.
#pragma once

#include "ext/standard/form_data.h"

#include <span>

namespace zou {

constexpr std::string_view request_startup = "PHP Request Startup: ";

/// Reads from any place, for `php://input`. Zero at the end.
size_t read_request_body(size_t offset, std::span<char> into);

struct BodyLimits {
    BodyLimits();

    int64_t post_max_size, upload_max_filesize, max_file_uploads, max_input_vars, max_multipart_body_parts;
};

struct ParsedBody {
    ArrayRc fields, files;
};

/// What `$_POST` and `$_FILES` get. Its problems are warnings.
ParsedBody parse_posted_body();

/// Reports a problem with a body, and may throw.
using BodyProblem = FunctionRef<void(std::string_view message)>;

/// Reads the body straight from the client, so that `php://input` has none of it.
ParsedBody parse_multipart_body(std::string_view content_type, const BodyLimits& limits, std::string_view origin,
                                BodyProblem report);
/// The file is deleted when the request ends, unless the script has moved it.
void note_uploaded_file(std::string path);

} // namespace zou
