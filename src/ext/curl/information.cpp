// What libcurl tells of a transfer, and of itself.
#include "ext/curl/easy.h"
#include "ext/standard/records.h"
#include "ext/standard/serialization.h"
#include "vm/unit_cache.h"

#include <sys/stat.h>

namespace zou::curl {

namespace {

template <class T> std::optional<T> ask(const Easy& easy, int64_t what) {
    T answer{};
    return curl_easy_getinfo(easy.handle, CURLINFO(what), &answer) == CURLE_OK ? std::optional(answer) : std::nullopt;
}

Rc<String> text_or_empty(const char* text) { return String::make(text ? text : ""); }

ArrayRc certificates_of(const curl_certinfo* chain) {
    ArrayRc certificates;
    for (int i = 0; chain && i < chain->num_of_certs; ++i) {
        ArrayRc fields;
        for (const curl_slist* entry = chain->certinfo[i]; entry; entry = entry->next) {
            const std::string_view line = entry->data;
            if (const size_t colon = line.find(':'); colon != line.npos)
                fields.set(String::make(line.substr(0, colon)), String::make(line.substr(colon + 1)));
        }
        certificates.append(std::move(fields));
    }
    return certificates;
}

ArrayRc adopt_list(curl_slist* list) {
    ArrayRc lines;
    for (const curl_slist* entry = list; entry; entry = entry->next) lines.append(String::make(entry->data));
    return curl_slist_free_all(list), lines;
}

/// False if there is none.
Owned information(const Easy& easy, int64_t what) {
    const auto or_false = [](auto answer) { return answer ? Owned(*answer) : Owned(false); };
    switch (what) {
    case CURLINFO_HEADER_OUT: return easy.request_text ? Owned(easy.request_text) : Owned(false);
    case CURLINFO_PRIVATE: return easy.options.private_value.is_undef() ? Owned(false) : easy.options.private_value;
    case CURLINFO_CERTINFO: return certificates_of(ask<curl_certinfo*>(easy, what).value_or(nullptr));
    case CURLINFO_SSL_ENGINES:
    case CURLINFO_COOKIELIST: return adopt_list(ask<curl_slist*>(easy, what).value_or(nullptr));
    default: break;
    }
    switch (what & ~int64_t{CURLINFO_MASK}) {
    case CURLINFO_LONG: return or_false(ask<long>(easy, what));
    case CURLINFO_OFF_T: return or_false(ask<curl_off_t>(easy, what));
    case CURLINFO_DOUBLE: return or_false(ask<double>(easy, what));
    case CURLINFO_STRING:
        if (const char* text = ask<const char*>(easy, what).value_or(nullptr)) return String::make(text);
        [[fallthrough]];
    default: return false;
    }
}

constexpr std::pair<const char*, int> summary[] = {
    {"url", CURLINFO_EFFECTIVE_URL},
    {"content_type", CURLINFO_CONTENT_TYPE},
    {"http_code", CURLINFO_RESPONSE_CODE},
    {"header_size", CURLINFO_HEADER_SIZE},
    {"request_size", CURLINFO_REQUEST_SIZE},
    {"filetime", CURLINFO_FILETIME},
    {"ssl_verify_result", CURLINFO_SSL_VERIFYRESULT},
    {"redirect_count", CURLINFO_REDIRECT_COUNT},
    {"total_time", CURLINFO_TOTAL_TIME},
    {"namelookup_time", CURLINFO_NAMELOOKUP_TIME},
    {"connect_time", CURLINFO_CONNECT_TIME},
    {"pretransfer_time", CURLINFO_PRETRANSFER_TIME},
    {"size_upload", CURLINFO_SIZE_UPLOAD},
    {"size_download", CURLINFO_SIZE_DOWNLOAD},
    {"speed_download", CURLINFO_SPEED_DOWNLOAD},
    {"speed_upload", CURLINFO_SPEED_UPLOAD},
    {"download_content_length", CURLINFO_CONTENT_LENGTH_DOWNLOAD},
    {"upload_content_length", CURLINFO_CONTENT_LENGTH_UPLOAD},
    {"starttransfer_time", CURLINFO_STARTTRANSFER_TIME},
    {"redirect_time", CURLINFO_REDIRECT_TIME},
    {"redirect_url", CURLINFO_REDIRECT_URL},
    {"primary_ip", CURLINFO_PRIMARY_IP},
    {"certinfo", CURLINFO_CERTINFO},
    {"primary_port", CURLINFO_PRIMARY_PORT},
    {"local_ip", CURLINFO_LOCAL_IP},
    {"local_port", CURLINFO_LOCAL_PORT},
    {"http_version", CURLINFO_HTTP_VERSION},
    {"protocol", CURLINFO_PROTOCOL},
    {"ssl_verifyresult", CURLINFO_PROXY_SSL_VERIFYRESULT},
    {"scheme", CURLINFO_SCHEME},
    {"appconnect_time_us", CURLINFO_APPCONNECT_TIME_T},
    {"connect_time_us", CURLINFO_CONNECT_TIME_T},
    {"namelookup_time_us", CURLINFO_NAMELOOKUP_TIME_T},
    {"pretransfer_time_us", CURLINFO_PRETRANSFER_TIME_T},
    {"redirect_time_us", CURLINFO_REDIRECT_TIME_T},
    {"starttransfer_time_us", CURLINFO_STARTTRANSFER_TIME_T},
    {"total_time_us", CURLINFO_TOTAL_TIME_T},
    {"request_header", CURLINFO_HEADER_OUT},
    {"effective_method", CURLINFO_EFFECTIVE_METHOD},
    {"capath", CURLINFO_CAPATH},
    {"cainfo", CURLINFO_CAINFO},
};

Owned getinfo(Object* object, std::optional<int64_t> chosen) {
    if (chosen) return information(Easy::of(object), *chosen);
    ArrayRc all = ArrayRc::map(std::size(summary));
    for (const auto& [name, what] : summary) {
        Owned value = information(Easy::of(object), what);
        if (value.is_false() && what == CURLINFO_HEADER_OUT) continue;
        if (value.is_false()) value = what == CURLINFO_CONTENT_TYPE ? Owned() : Owned(String::empty());
        all.set(intern(name), std::move(value));
    }
    return all;
}

constexpr std::pair<const char*, int> features[] = {
    {"AsynchDNS", CURL_VERSION_ASYNCHDNS},
    {"CharConv", CURL_VERSION_CONV},
    {"Debug", CURL_VERSION_DEBUG},
    {"GSS-Negotiate", CURL_VERSION_GSSNEGOTIATE},
    {"IDN", CURL_VERSION_IDN},
    {"IPv6", CURL_VERSION_IPV6},
    {"krb4", CURL_VERSION_KERBEROS4},
    {"Largefile", CURL_VERSION_LARGEFILE},
    {"libz", CURL_VERSION_LIBZ},
    {"NTLM", CURL_VERSION_NTLM},
    {"NTLMWB", CURL_VERSION_NTLM_WB},
    {"SPNEGO", CURL_VERSION_SPNEGO},
    {"SSL", CURL_VERSION_SSL},
    {"SSPI", CURL_VERSION_SSPI},
    {"TLS-SRP", CURL_VERSION_TLSAUTH_SRP},
    {"HTTP2", CURL_VERSION_HTTP2},
    {"GSSAPI", CURL_VERSION_GSSAPI},
    {"KERBEROS5", CURL_VERSION_KERBEROS5},
    {"UNIX_SOCKETS", CURL_VERSION_UNIX_SOCKETS},
    {"PSL", CURL_VERSION_PSL},
    {"HTTPS_PROXY", CURL_VERSION_HTTPS_PROXY},
    {"MULTI_SSL", CURL_VERSION_MULTI_SSL},
    {"BROTLI", CURL_VERSION_BROTLI},
    {"ALTSVC", CURL_VERSION_ALTSVC},
    {"HTTP3", CURL_VERSION_HTTP3},
    {"UNICODE", CURL_VERSION_UNICODE},
    {"ZSTD", CURL_VERSION_ZSTD},
    {"HSTS", CURL_VERSION_HSTS},
    {"GSASL", CURL_VERSION_GSASL},
};

ArrayRc describe_library() {
    start_library();
    const curl_version_info_data& about = *curl_version_info(CURLVERSION_NOW);
    ArrayRc has, protocols;
    for (const auto& [name, bit] : features) has.set(intern(name), (about.features & bit) != 0);
    for (const char* const* name = about.protocols; *name; ++name) protocols.append(String::make(*name));
    return record_of({
        {"version_number", about.version_num},
        {"age", static_cast<int>(about.age)},
        {"features", about.features},
        {"feature_list", has},
        {"ssl_version_number", about.ssl_version_num},
        {"version", text_or_empty(about.version)},
        {"host", text_or_empty(about.host)},
        {"ssl_version", text_or_empty(about.ssl_version)},
        {"libz_version", text_or_empty(about.libz_version)},
        {"protocols", protocols},
        {"ares", text_or_empty(about.ares)},
        {"ares_num", about.ares_num},
        {"libidn", text_or_empty(about.libidn)},
        {"iconv_ver_num", about.iconv_ver_num},
        {"libssh_version", text_or_empty(about.libssh_version)},
        {"brotli_ver_num", about.brotli_ver_num},
        {"brotli_version", text_or_empty(about.brotli_version)},
    });
}

/// HTTP clients ask this as they are set up, and many then send nothing. The answer lasts until a library is installed,
/// which renews the loader's cache.
Owned version() {
    struct stat loader{};
    if (has_library_started() || getenv("LD_LIBRARY_PATH") || getenv("LD_PRELOAD") ||
        stat("/etc/ld.so.cache", &loader) != 0)
        return describe_library();
    [[clang::no_destroy]] static const std::string text =
        cached_text(fmt::format("curl_version {} {}.{}", loader.st_ino, loader.st_ctim.tv_sec, loader.st_ctim.tv_nsec),
                    [] { return std::string(serialize_value(describe_library())->view()); });
    return unserialize_value(text, Array::empty());
}

constexpr BuiltinFunction functions[] = {
    function<getinfo>("curl_getinfo(CurlHandle $handle, ?int $option = null): mixed"),
    function<version>("curl_version(): array|false"),
};
ZOU_BUILTINS("curl", .functions = functions);

} // namespace

} // namespace zou::curl
