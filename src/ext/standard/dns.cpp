// Asking the system's resolver for DNS records (RFC 1035).
#include "base/ascii.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <resolv.h>

#include <algorithm>
#include <string>

namespace zou {

namespace {

struct RecordType {
    const char* name;
    int64_t flag;
    int number;
    /// The fields of its data, each after a letter for its form: 1, 2 and 4 are numbers of that many bytes, n is a
    /// domain name, s a string after its length, a an address, r the rest, and t the rest as strings.
    std::string_view fields;
};

constexpr int64_t any_flag = 1 << 28, all_flags = 251721779;

constexpr RecordType record_types[] = {
    {"A", 1, ns_t_a, "aip"},
    {"NS", 2, ns_t_ns, "ntarget"},
    {"CNAME", 16, ns_t_cname, "ntarget"},
    {"SOA", 32, ns_t_soa, "nmname nrname 4serial 4refresh 4retry 4expire 4minimum-ttl"},
    {"PTR", 2048, ns_t_ptr, "ntarget"},
    {"HINFO", 4096, ns_t_hinfo, "scpu sos"},
    {"CAA", 8192, ns_t_caa, "1flags stag rvalue"},
    {"MX", 16384, ns_t_mx, "2pri ntarget"},
    {"TXT", 32768, ns_t_txt, "ttxt"},
    {"A6", 1 << 24, ns_t_a6, "1masklen"},
    {"SRV", 1 << 25, ns_t_srv, "2pri 2weight 2port ntarget"},
    {"NAPTR", 1 << 26, ns_t_naptr, "2order 2pref sflags sservices sregex nreplacement"},
    {"AAAA", 1 << 27, ns_t_aaaa, "aipv6"},
    {"ANY", any_flag, ns_t_any, ""},
};

class Response {
public:
    Response(const char* host, int type) : bytes_(NS_MAXMSG, '\0') {
        const int size = res_search(host, ns_c_in, type, reinterpret_cast<unsigned char*>(bytes_.data()), NS_MAXMSG);
        failure = size < 0 ? h_errno : 0;
        bytes_.resize(std::clamp(size, 0, NS_MAXMSG));
        rest_ = bytes_;
        take(4);
        int64_t questions = number(2);
        for (int64_t& count : counts_) count = number(2);
        while (questions-- > 0) name(), take(4);
    }

    /// Adds the records of the next section that are of the `wanted` type.
    void read_section(ArrayRc& records, int wanted, bool is_raw) {
        for (int64_t count = counts_[section_++]; count > 0 && !rest_.empty(); --count) {
            ArrayRc record = record_of({{"host", name()}, {"class", "IN"_s}});
            const int64_t type = number(2);
            record.set("ttl"_s, (take(2), number(4)));
            const std::string_view data = take(number(2)), after = std::exchange(rest_, data);
            if (is_raw) {
                record.set("type"_s, type);
                record.set("data"_s, String::make(data));
            }
            if ((wanted == ns_t_any || wanted == type) && (is_raw || read_data(record, type)))
                records.append(std::move(record));
            rest_ = after;
        }
    }

    bool has_answers() const { return counts_[0] > 0; }

    int failure;

private:
    std::string_view take(size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        return rest_.remove_prefix(taken.size()), taken;
    }

    int64_t number(size_t size) {
        int64_t value = 0;
        for (const unsigned char byte : take(size)) value = value << 8 | byte;
        return value;
    }

    Rc<String> name() {
        const auto raw = [](const char* at) { return reinterpret_cast<const unsigned char*>(at); };
        char text[NS_MAXDNAME];
        const int size =
            dn_expand(raw(bytes_.data()), raw(bytes_.data() + bytes_.size()), raw(rest_.data()), text, sizeof text);
        return take(size), String::make(size < 0 ? "" : text);
    }

    void read_field(ArrayRc& record, char form, String* key) {
        if (form == 'a') {
            char text[INET6_ADDRSTRLEN] = "";
            if (rest_.size() == 4 || rest_.size() == 16)
                inet_ntop(rest_.size() == 4 ? AF_INET : AF_INET6, rest_.data(), text, sizeof text);
            record.set(key, String::make(text));
        } else if (form == 't') {
            StringBuilder joined;
            ArrayRc entries;
            while (!rest_.empty()) {
                const std::string_view entry = take(number(1));
                joined += entry;
                if (!entry.empty()) entries.append(String::make(entry));
            }
            record.set(key, joined.finish());
            record.set("entries"_s, std::move(entries));
        } else if (is_digit(form)) {
            record.set(key, number(form - '0'));
        } else {
            record.set(key, form == 'n' ? name() : String::make(take(form == 's' ? number(1) : rest_.size())));
        }
    }

    bool read_data(ArrayRc& record, int64_t type_number) {
        for (const RecordType& type : record_types) {
            if (type.number != type_number) continue;
            record.set("type"_s, intern(type.name));
            for (size_t at = 0, end; at < type.fields.size(); at = end + 1) {
                end = std::min(type.fields.find(' ', at), type.fields.size());
                read_field(record, type.fields[at], intern(type.fields.substr(at + 1, end - at - 1)));
            }
            return true;
        }
        return false;
    }

    std::string bytes_;
    std::string_view rest_;
    int64_t counts_[3]; ///< Of answers, authorities and additions.
    int section_ = 0;
};

bool dns_check_record(Path host, std::string_view type_name) {
    if (host.empty()) throw_argument_error(1, "must not be empty");
    for (const RecordType& type : record_types) {
        if (equals_ignoring_case(type.name, type_name)) return Response(host.c_str(), type.number).has_answers();
    }
    throw_argument_error(2, "must be a valid DNS record type");
}

Owned dns_get_record(Path host, int64_t wanted, ByReference authorities, ByReference additions, bool is_raw) {
    if (!is_raw && (wanted & ~all_flags) && wanted != any_flag) throw_argument_error(2, "must be a DNS_* constant");
    if (is_raw && (wanted < 1 || wanted > 0xffff))
        throw_argument_error(2, "must be between 1 and 65535 when argument #5 ($raw) is true");
    ArrayRc answers, authority_records, additional_records;
    for (const RecordType& type : std::span(record_types).first(is_raw ? 1 : std::size(record_types))) {
        if (!is_raw && !(wanted & type.flag)) continue;
        const int number = is_raw ? static_cast<int>(wanted) : type.number;
        Response response(host.c_str(), number);
        if (response.failure && response.failure != NO_DATA && response.failure != HOST_NOT_FOUND) {
            function_warning("{}", response.failure == TRY_AGAIN     ? "A temporary server error occurred."
                                   : response.failure == NO_RECOVERY ? "An unexpected server failure occurred."
                                                                     : "DNS Query failed");
            return false;
        }
        response.read_section(answers, number, is_raw);
        response.read_section(authority_records, ns_t_any, is_raw);
        response.read_section(additional_records, ns_t_any, is_raw);
    }
    authorities.assign(std::move(authority_records));
    additions.assign(std::move(additional_records));
    return answers;
}

bool dns_get_mx(Path host, ByReference hosts, ByReference weights) {
    ArrayRc records, targets, priorities;
    Response(host.c_str(), ns_t_mx).read_section(records, ns_t_mx, false);
    for (const auto record : *records) {
        targets.append(record.value.as_array()->get("target"_s));
        priorities.append(record.value.as_array()->get("pri"_s));
    }
    hosts.assign(std::move(targets));
    weights.assign(std::move(priorities));
    return !records->is_empty();
}

constexpr BuiltinFunction functions[] = {
    function<dns_check_record>("dns_check_record(string $hostname, string $type = 'MX'): bool"),
    alias("checkdnsrr", "dns_check_record"),
    function<dns_get_record>("dns_get_record(string $hostname, int $type = DNS_ANY, &$authoritative_name_servers = "
                             "null, &$additional_records = null, bool $raw = false): array|false"),
    function<dns_get_mx>("dns_get_mx(string $hostname, &$hosts, &$weights = null): bool"),
    alias("getmxrr", "dns_get_mx"),
};
constexpr BuiltinConstant constants[] = {
    constant("DNS_A", 1),          constant("DNS_NS", 2),           constant("DNS_CNAME", 16),
    constant("DNS_SOA", 32),       constant("DNS_PTR", 2048),       constant("DNS_HINFO", 4096),
    constant("DNS_CAA", 8192),     constant("DNS_MX", 16384),       constant("DNS_TXT", 32768),
    constant("DNS_SRV", 33554432), constant("DNS_NAPTR", 67108864), constant("DNS_AAAA", 134217728),
    constant("DNS_A6", 16777216),  constant("DNS_ANY", 268435456),  constant("DNS_ALL", 251721779),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
