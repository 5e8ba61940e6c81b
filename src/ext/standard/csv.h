// Comma-separated values.
#pragma once

#include "ext/standard/streams/stream.h"

namespace zou {

struct CsvFormat {
    char separator = ',';
    char enclosure = '"';
    std::optional<char> escape = '\\';
};

/// The fields of a record that starts with `line`. An enclosed field may go on into more lines of `source`, if given.
ArrayRc read_csv_record(std::string_view line, const CsvFormat& format, Stream* source);
/// Without an end of line.
void write_csv_record(StringBuilder& out, const Array* fields, const CsvFormat& format);

} // namespace zou
