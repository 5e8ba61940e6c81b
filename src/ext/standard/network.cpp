// The names of hosts, services and protocols, and the network interfaces.
#include "ext/standard/records.h"
#include "runtime/builtin.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

namespace zou {

namespace {

/// Null unless the address is one of IPv4 or IPv6.
Rc<String> numeric_name(const sockaddr* address) {
    char text[NI_MAXHOST];
    if (!address || getnameinfo(address, sizeof(sockaddr_in6), text, sizeof text, nullptr, 0, NI_NUMERICHOST) != 0)
        return nullptr;
    return String::make({text, std::strcspn(text, "%")});
}

Owned addresses_of(Path host) {
    constexpr size_t longest_name = 255;
    if (host.size() > longest_name)
        return function_warning("Host name cannot be longer than {} characters", longest_name), false;
    const hostent* found = gethostbyname(host.c_str());
    if (!found || !found->h_addr_list[0]) return false;
    ArrayRc addresses;
    char text[INET_ADDRSTRLEN];
    for (char** entry = found->h_addr_list; *entry; ++entry)
        addresses.append(String::make(inet_ntop(AF_INET, *entry, text, sizeof text)));
    return addresses;
}

Rc<String> address_of(Path host) {
    const Owned addresses = addresses_of(host);
    return addresses.is_array() ? Rc(addresses.as_array()->get(0).as_string()) : String::make(host);
}

Rc<String> host_at(Path address) {
    sockaddr_in v4{AF_INET};
    sockaddr_in6 v6{AF_INET6};
    const bool is_v4 = inet_pton(AF_INET, address.c_str(), &v4.sin_addr) == 1;
    if (!is_v4 && inet_pton(AF_INET6, address.c_str(), &v6.sin6_addr) != 1)
        return function_warning("Address is not a valid IPv4 or IPv6 address"), nullptr;
    char name[NI_MAXHOST];
    const int failure = getnameinfo(is_v4 ? reinterpret_cast<sockaddr*>(&v4) : reinterpret_cast<sockaddr*>(&v6),
                                    is_v4 ? sizeof v4 : sizeof v6, name, sizeof name, nullptr, 0, NI_NAMEREQD);
    return String::make(failure ? address.c_str() : name);
}

std::optional<int64_t> port_of_service(Path service, Path protocol) {
    const servent* found = getservbyname(service.c_str(), protocol.c_str());
    return found ? std::optional(ntohs(found->s_port)) : std::nullopt;
}

Rc<String> service_at_port(int64_t port, Path protocol) {
    const servent* found = getservbyport(htons(static_cast<uint16_t>(port)), protocol.c_str());
    return found ? String::make(found->s_name) : nullptr;
}

std::optional<int64_t> protocol_number(Path name) {
    const protoent* found = getprotobyname(name.c_str());
    return found ? std::optional(found->p_proto) : std::nullopt;
}

Rc<String> protocol_name(int64_t number) {
    const protoent* found = getprotobynumber(static_cast<int>(number));
    return found ? String::make(found->p_name) : nullptr;
}

ArrayRc describe_address(const ifaddrs& entry) {
    ArrayRc fields = record_of({{"flags", entry.ifa_flags}});
    if (entry.ifa_addr) fields.set("family"_s, entry.ifa_addr->sa_family);
    const std::pair<String*, const sockaddr*> addresses[] = {
        {"address"_s, entry.ifa_addr},
        {"netmask"_s, entry.ifa_netmask},
        {"broadcast"_s, entry.ifa_flags & IFF_BROADCAST ? entry.ifa_broadaddr : nullptr},
        {"ptp"_s, entry.ifa_flags & IFF_POINTOPOINT ? entry.ifa_dstaddr : nullptr},
    };
    for (const auto& [name, address] : addresses) {
        if (Rc<String> text = numeric_name(address)) fields.set(name, std::move(text));
    }
    return fields;
}

Owned net_get_interfaces() {
    ifaddrs* all = nullptr;
    if (getifaddrs(&all) != 0) return warning("getifaddrs() failed {}: {}", errno + 0, std::strerror(errno)), false;
    ArrayRc interfaces;
    for (const ifaddrs* entry = all; entry; entry = entry->ifa_next) {
        Value& known = interfaces.cell(String::make(entry->ifa_name));
        if (known.is_null())
            replace(known, record_of({{"unicast", ArrayRc()}, {"up", (entry->ifa_flags & IFF_UP) != 0}}));
        ArrayRc::in(ArrayRc::in(known).cell("unicast"_s)).append(describe_address(*entry));
    }
    freeifaddrs(all);
    return interfaces;
}

constexpr BuiltinFunction functions[] = {
    function<address_of>("gethostbyname(string $hostname): string"),
    function<addresses_of>("gethostbynamel(string $hostname): array|false"),
    function<host_at>("gethostbyaddr(string $ip): string|false"),
    function<port_of_service>("getservbyname(string $service, string $protocol): int|false"),
    function<service_at_port>("getservbyport(int $port, string $protocol): string|false"),
    function<protocol_number>("getprotobyname(string $protocol): int|false"),
    function<protocol_name>("getprotobynumber(int $protocol): string|false"),
    function<net_get_interfaces>("net_get_interfaces(): array|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
