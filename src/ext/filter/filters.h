// The filters that validate and sanitise a string.
#pragma once

#include "ext/standard/text.h"

namespace zou::filter {

enum Flag : int64_t {
    AllowOctal = 1,
    AllowHex = 2,
    StripLow = 4,
    StripHigh = 8,
    EncodeLow = 16,
    EncodeHigh = 32,
    EncodeAmpersand = 64,
    NoEncodeQuotes = 128,
    EmptyStringNull = 256,
    StripBacktick = 512,
    AllowFraction = 1 << 12,
    AllowThousands = 1 << 13,
    AllowScientific = 1 << 14,
    PathRequired = 1 << 18,
    QueryRequired = 1 << 19,
    Ipv4 = 1 << 20,
    Hostname = Ipv4,
    Ipv6 = 1 << 21,
    NoReservedRange = 1 << 22,
    NoPrivateRange = 1 << 23,
    RequireArray = 1 << 24,
    RequireScalar = 1 << 25,
    ForceArray = 1 << 26,
    NullOnFailure = 1 << 27,
    ThrowOnFailure = 1 << 28,
    GlobalRange = 1 << 29,
};

/// What a filter is given. It returns undef to refuse.
struct Input {
    String* text;
    int64_t flags;
    Value options;

    Value option(String* name) const { return options.is_array() ? options.as_array()->get(name) : Value::undef(); }
    std::string_view trimmed() const {
        constexpr std::string_view spaces = " \t\n\r\v";
        const std::string_view view = text->view().substr(0, text->view().find_last_not_of(spaces) + 1);
        return view.substr(ByteSet(spaces).span(view));
    }
    template <class T> Value within_range(T number, T (*convert)(Value)) const {
        const Value least = option("min_range"_s), most = option("max_range"_s);
        return (least.is_undef() || number >= convert(least)) && (most.is_undef() || number <= convert(most))
                   ? number
                   : Value::undef();
    }
    Value text_if(bool is_valid) const { return is_valid ? Value(text) : Value::undef(); }
};

struct Filter {
    std::string_view name;
    int64_t id;
    Owned (*apply)(const Input&);
};

constexpr int64_t default_filter = 516, callback_filter = 1024;

std::span<const Filter> all_filters();

} // namespace zou::filter
