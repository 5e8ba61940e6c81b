// Parsing URLs by the URL Standard of the WHATWG.
#pragma once

#include "ext/standard/text.h"
#include "ext/uri/parts.h"

#include <vector>

namespace zou::uri::whatwg {

enum class FaultType : uint8_t {
#define FAULT(name) name,
#include "ext/uri/whatwg_faults.def"
#undef FAULT
};

/// A validation error.
struct Fault {
    FaultType type;
    std::string context; ///< The input from where it was found.
    bool is_failure;
};

class Faults {
public:
    void note(FaultType type, std::string_view context) { add(type, context, false); }
    /// Gives false.
    bool fail(FaultType type, std::string_view context) { return add(type, context, true), false; }

    std::vector<Fault> list;

private:
    void add(FaultType type, std::string_view context, bool is_failure);

    size_t size_ = 0;
};

/// The percent-encode sets, less the controls and what is not ASCII, which all have.
namespace escaped_in {
inline constexpr ByteSet opaque, fragment(" \"<>`"), query(" \"#<>"), special_query(" \"#<>'");
inline constexpr ByteSet path(" \"#<>?^`{}"), user_info(" \"#<>?^`{}/:;=@[\\]|");
} // namespace escaped_in

std::string percent_encode(std::string_view text, const ByteSet& escaped);
/// Notes what is no URL unit among the first `size` bytes.
void check_units(std::string_view rest, size_t size, Faults& faults);

/// The host is the first `size` bytes. Empty on failure.
Part parse_host(std::string_view rest, size_t size, bool is_special, Faults& faults);
std::string host_to_unicode(const std::string& host);

bool is_special(const Parts& url);
inline bool has_opaque_path(const Parts& url) { return !url.host && !url.path.starts_with('/'); }

std::optional<Parts> parse(std::string_view text, const Parts* base, Faults& faults);

/// The setters of the standard. Each gives false where its parser fails.
using Setter = bool(Parts& url, std::string_view text, Faults& faults);
Setter set_scheme, set_username, set_password, set_host, set_port, set_path, set_query, set_fragment;

} // namespace zou::uri::whatwg
