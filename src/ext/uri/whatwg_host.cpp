// The hosts of the URL Standard: domains, IP addresses and opaque hosts.
#include "base/ascii.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "ext/uri/whatwg.h"

#include <algorithm>
#include <unicode/uidna.h>

namespace zou::uri::whatwg {

namespace {

using enum FaultType;

constexpr ByteSet forbidden_in_host({"\0\t\n\r #/:<>?@[\\]^|", 17});

const UIDNA* open_idna() {
    UErrorCode status = U_ZERO_ERROR;
    return uidna_openUTS46(UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII |
                               UIDNA_NONTRANSITIONAL_TO_UNICODE,
                           &status);
}

/// By UTS 46. Empty on an error.
Part convert_domain(std::string_view domain, bool to_ascii) {
    std::string lower = to_lower(domain);
    if (ascii_prefix_size(domain) == domain.size() && lower.find("xn--") == not_found) return lower;
    static const UIDNA* const idna = open_idna();
    std::string result(20 * domain.size(), '\0');
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size = (to_ascii ? uidna_nameToASCII_UTF8 : uidna_nameToUnicodeUTF8)(
        idna, domain.data(), static_cast<int32_t>(domain.size()), result.data(), static_cast<int32_t>(result.size()),
        &info, &status);
    constexpr uint32_t tolerated = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG |
                                   UIDNA_ERROR_DOMAIN_NAME_TOO_LONG | UIDNA_ERROR_LEADING_HYPHEN |
                                   UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4;
    return U_FAILURE(status) || (info.errors & ~tolerated) ? Part() : result.substr(0, size);
}

/// A number that is too large gives one above 32 bits.
std::optional<uint64_t> ipv4_number(std::string_view text) {
    const int base = text.starts_with("0x") ? 16 : text.starts_with('0') ? 8 : 10;
    uint64_t number = 0;
    for (const char digit : text.substr(base == 16 ? 2 : 0)) {
        if (digit_value(digit) >= base) return {};
        number = std::min(number * base + digit_value(digit), uint64_t{1} << 32);
    }
    return text.empty() ? std::nullopt : std::optional(number);
}

bool ends_in_number(std::string_view domain) {
    domain.remove_suffix(domain.ends_with('.'));
    const std::string_view last = domain.substr(domain.rfind('.') + 1);
    return ipv4_number(last) || (!last.empty() && std::all_of(last.begin(), last.end(), is_digit));
}

Part parse_ipv4(std::string_view text, Faults& faults) {
    if (text.ends_with('.')) faults.note(Ipv4EmptyPart, "");
    text.remove_suffix(text.ends_with('.'));
    uint64_t address = 0;
    bool fits = true;
    for (size_t index = 0, start = 0, end = 0; start <= text.size(); ++index, start = end + 1) {
        end = std::min(text.find('.', start), text.size());
        const std::string_view rest = text.substr(start), part = text.substr(start, end - start);
        if (index == 4) return faults.fail(Ipv4TooManyParts, rest), Part();
        const std::optional<uint64_t> number = ipv4_number(part);
        if (!number) return faults.fail(Ipv4NonNumericPart, rest), Part();
        if (part.size() > 1 && part[0] == '0') faults.note(Ipv4NonDecimalPart, rest);
        const bool is_last = end == text.size();
        fits &= *number >> (is_last ? 8 * (4 - index) : 8) == 0;
        if (*number > 255) fits ? faults.note(Ipv4OutOfRangePart, rest) : void(faults.fail(Ipv4OutOfRangePart, rest));
        address += *number << (is_last ? 0 : 8 * (3 - index));
    }
    return fits ? fmt::format("{}.{}.{}.{}", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255)
                : Part();
}

class Ipv6Reader {
public:
    /// The address is the first `size` bytes.
    Ipv6Reader(std::string_view rest, size_t size, Faults& faults) : rest_(rest), size_(size), faults_(faults) {}

    bool read() {
        if (peek() == ':') {
            if (++at_; peek() != ':') return --at_, fail(Ipv6InvalidCompression);
        }
        while (at_ < size_) {
            if (count_ == 8) return fail(Ipv6TooManyPieces);
            if (peek() == ':') {
                if (gap_) return fail(Ipv6MultipleCompression);
                ++at_;
                gap_ = ++count_;
                continue;
            }
            const size_t start = at_;
            uint16_t piece = 0;
            for (; at_ - start < 4 && digit_value(peek()) < 16; ++at_) piece = piece * 16 + digit_value(peek());
            if (peek() == '.') {
                if (at_ == start) return fail(Ipv4InIpv6InvalidCodePoint);
                if (at_ = start; !read_ipv4()) return false;
                break;
            }
            if (at_ < size_ && (peek() != ':' || ++at_ == size_)) return fail(Ipv6InvalidCodePoint);
            pieces_[count_++] = piece;
        }
        if (gap_) std::rotate(pieces_ + gap_, pieces_ + count_, pieces_ + 8);
        return gap_ || count_ == 8 || fail(Ipv6TooFewPieces);
    }

    /// The longest run of zeros is left out.
    std::string to_text() const {
        size_t gap = 0, gap_size = 1;
        for (size_t end = 1, size = 0; end <= 8; ++end) {
            size = pieces_[end - 1] ? 0 : size + 1;
            if (size > gap_size) std::tie(gap, gap_size) = std::pair(end - size, size);
        }
        std::string text = "[";
        for (size_t i = 0; i < 8; ++i) {
            if (gap_size > 1 && i == gap) {
                text += i ? ":" : "::";
                i += gap_size - 1;
            } else {
                text += fmt::format("{:x}{}", pieces_[i], i < 7 ? ":" : "");
            }
        }
        return text + ']';
    }

private:
    char peek() const { return at_ < size_ ? rest_[at_] : '\0'; }
    bool fail(FaultType type) { return faults_.fail(type, rest_.substr(at_)); }

    bool read_ipv4() {
        if (count_ > 6) return fail(Ipv4InIpv6TooManyPieces);
        int seen = 0;
        for (; at_ < size_; count_ += ++seen % 2 == 0) {
            if (seen > 0 && (peek() != '.' || seen == 4)) return fail(Ipv4InIpv6InvalidCodePoint);
            at_ += seen > 0;
            int number = 0;
            for (const size_t start = at_; at_ == start || is_digit(peek()); ++at_) {
                if (!is_digit(peek()) || (at_ > start && number == 0)) return fail(Ipv4InIpv6InvalidCodePoint);
                if ((number = number * 10 + peek() - '0') > 255) return fail(Ipv4InIpv6OutOfRangePart);
            }
            pieces_[count_] = pieces_[count_] << 8 | number;
        }
        return seen == 4 || fail(Ipv4InIpv6TooFewParts);
    }

    std::string_view rest_;
    size_t size_, at_ = 0;
    Faults& faults_;
    uint16_t pieces_[8] = {};
    size_t count_ = 0, gap_ = 0; ///< `gap_` is the piece after "::", or zero.
};

} // namespace

Part parse_host(std::string_view rest, size_t size, bool is_special, Faults& faults) {
    const std::string_view text = rest.substr(0, size);
    if (text.starts_with('[')) {
        if (!text.ends_with(']')) return faults.fail(Ipv6Unclosed, rest.substr(size - 1)), Part();
        Ipv6Reader reader(rest.substr(1), size - 2, faults);
        return reader.read() ? reader.to_text() : Part();
    }
    if (!is_special) {
        if (const size_t at = forbidden_in_host.span(text, false); at < size)
            return faults.fail(HostInvalidCodePoint, rest.substr(at)), Part();
        check_units(rest, size, faults);
        return percent_encode(text, escaped_in::opaque);
    }
    std::string decoded;
    for (size_t at = 0; at < size; ++at) {
        const int byte = text[at] == '%' ? hex_pair_at(text, at + 1) : -1;
        decoded += byte < 0 ? text[at] : static_cast<char>(byte);
        if (byte >= 0) at += 2;
    }
    Part domain = convert_domain(decoded, true);
    if (!domain || domain->empty()) return {};
    const auto bad = std::find_if(domain->begin(), domain->end(), [](char c) {
        return c < ' ' || c == '%' || c == '\x7f' || forbidden_in_host.has(c);
    });
    if (bad != domain->end()) return faults.fail(DomainInvalidCodePoint, {bad, domain->end()}), Part();
    return ends_in_number(*domain) ? parse_ipv4(*domain, faults) : domain;
}

std::string host_to_unicode(const std::string& host) { return convert_domain(host, false).value_or(host); }

} // namespace zou::uri::whatwg
