// `curl_setopt`. Most options go to the library as the type that it says they have.
#include "ext/curl/easy.h"
#include "ext/standard/streams/stream.h"
#include "runtime/base_directories.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <algorithm>

namespace zou::curl {

namespace {

// In the order of `Callback` and `File`.
constexpr CURLoption callback_options[] = {
    CURLOPT_WRITEFUNCTION,    CURLOPT_HEADERFUNCTION,   CURLOPT_READFUNCTION,
    CURLOPT_PROGRESSFUNCTION, CURLOPT_XFERINFOFUNCTION, CURLOPT_FNMATCH_FUNCTION,
    CURLOPT_DEBUGFUNCTION,    CURLOPT_PREREQFUNCTION,   CURLOPT_SSH_HOSTKEYFUNCTION,
};
constexpr CURLoption file_options[] = {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_READDATA, CURLOPT_STDERR};
/// For other strings, null means "".
constexpr CURLoption nullable_options[] = {
    CURLOPT_CUSTOMREQUEST,
    CURLOPT_FTPPORT,
    CURLOPT_RANGE,
    CURLOPT_FTP_ACCOUNT,
    CURLOPT_RTSP_SESSION_ID,
    CURLOPT_KRBLEVEL,
    CURLOPT_ACCEPT_ENCODING,
    CURLOPT_XOAUTH2_BEARER,
    CURLOPT_UNIX_SOCKET_PATH,
    CURLOPT_ABSTRACT_UNIX_SOCKET,
    CURLOPT_DOH_URL,
    CURLOPT_USERPWD,
    CURLOPT_USERNAME,
    CURLOPT_PASSWORD,
};
constexpr CURLoption path_options[] = {
    CURLOPT_COOKIEFILE,
    CURLOPT_COOKIEJAR,
    CURLOPT_RANDOM_FILE,
    CURLOPT_SSLCERT,
    CURLOPT_SSH_PRIVATE_KEYFILE,
    CURLOPT_SSH_PUBLIC_KEYFILE,
    CURLOPT_CRLFILE,
    CURLOPT_ISSUERCERT,
    CURLOPT_SSH_KNOWNHOSTS,
    CURLOPT_ALTSVC,
    CURLOPT_HSTS,
};

std::optional<size_t> place_in(std::span<const CURLoption> list, int64_t option) {
    const size_t place =
        std::ranges::find(list, option, [](CURLoption known) { return int64_t{known}; }) - list.begin();
    return place < list.size() ? std::optional(place) : std::nullopt;
}

bool is_confined() { return !setting_text("open_basedir").empty(); }
std::string_view caller() { return request.frame->function->name->view(); }

/// The setting of one option. Each way gives the library's status, or nothing after a warning.
class Setter {
public:
    using Outcome = std::optional<CURLcode>;

    Setter(Easy& easy, int64_t option, Value value, bool is_in_array)
        : easy_(easy), option_(option), value_(value), is_in_array_(is_in_array) {}

    Outcome apply() {
        if (const auto place = place_in(callback_options, option_)) return set_callback(Callback(*place));
        if (const auto place = place_in(file_options, option_)) return set_file(File(*place));
        switch (option_) {
        case returns_transfer: return easy_.options.body = to_int(value_) ? Sink::Result : Sink::Output, CURLE_OK;
        case binary_transfer:
        case CURLOPT_DNS_USE_GLOBAL_CACHE: return CURLE_OK;
        case safe_upload:
            if (!to_bool(value_)) throw_value_error("{}(): Disabling safe uploads is no longer supported", caller());
            return CURLE_OK;
        case CURLOPT_PRIVATE: return easy_.options.private_value = value_, CURLE_OK;
        case CURLINFO_HEADER_OUT: return keep_request();
        case CURLOPT_POSTFIELDS: return set_post_fields();
        case CURLOPT_SHARE: return set_share();
        case CURLOPT_FOLLOWLOCATION: return easy_.set(option_, long{to_bool(value_)});
        default: return set_by_type();
        }
    }

private:
    Outcome set_by_type() {
        const curl_easyoption* known = name_of_option(option_) ? curl_easy_option_by_id(CURLoption(option_)) : nullptr;
        switch (known ? known->type : CURLOT_OBJECT) {
        case CURLOT_LONG:
        case CURLOT_VALUES:
        case CURLOT_OFF_T: return set_number();
        case CURLOT_STRING: return set_text();
        case CURLOT_SLIST: return set_list();
        case CURLOT_BLOB: return set_blob();
        default:
            throw_argument_error(2, "{}",
                                 is_in_array_ ? "must contain only valid cURL options" : "is not a valid cURL option");
        }
    }

    Outcome set_number() {
        long number = to_int(value_);
        if (option_ == CURLOPT_SSL_VERIFYHOST && number == 1)
            number = 2,
            function_notice("CURLOPT_SSL_VERIFYHOST no longer accepts the value 1, value 2 will be used instead");
        if ((option_ == CURLOPT_PROTOCOLS || option_ == CURLOPT_REDIR_PROTOCOLS) && (number & CURLPROTO_FILE) &&
            is_confined())
            return function_warning("CURLPROTO_FILE cannot be activated when an open_basedir is set"), Outcome();
        return easy_.set(option_, number);
    }

    Outcome set_text() {
        if (value_.is_null() && place_in(nullable_options, option_)) return easy_.set(option_, nullptr);
        const Rc<String> text = to_string(value_);
        if (std::strlen(text->data()) != text->size())
            throw_value_error("{}(): cURL option must not contain any null bytes", caller());
        if (text->size() && place_in(path_options, option_) && !may_use_path(text->view())) return {};
        if ((option_ == CURLOPT_PROTOCOLS_STR || option_ == CURLOPT_REDIR_PROTOCOLS_STR) && is_confined() &&
            (strcasestr(text->data(), "file") || strcasestr(text->data(), "all")))
            return function_warning("The FILE protocol cannot be activated when an open_basedir is set"), Outcome();
        if (option_ == CURLOPT_URL && is_confined())
            easy_.set(CURLOPT_PROTOCOLS, long{CURLPROTO_ALL & ~CURLPROTO_FILE});
        return easy_.set(option_, text->data());
    }

    Outcome set_list() {
        if (!value_.is_array())
            throw_type_error("{}(): The {} option must have an array value", caller(), name_of_option(option_));
        std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list(nullptr, curl_slist_free_all);
        curl_slist* last = nullptr;
        for (const auto entry : *value_.as_array()) {
            const Rc<String> line = to_string(entry.value);
            curl_slist* added = curl_slist_append(nullptr, line->data());
            if (!added) return CURLE_OUT_OF_MEMORY;
            last ? static_cast<void>(last->next = added) : list.reset(added);
            last = added;
        }
        const curl_slist* first = list.get();
        return easy_.lend(CURLoption(option_), first, std::move(list));
    }

    Outcome set_blob() {
        const Rc<String> bytes = to_string(value_);
        curl_blob blob{bytes->mutable_data(), bytes->size(), CURL_BLOB_COPY};
        return easy_.set(option_, &blob);
    }

    Outcome set_post_fields() {
        const bool has_fields = value_.is_array() || value_.is_object();
        const ArrayRc fields = has_fields ? to_array(value_) : ArrayRc();
        if (!fields->is_empty()) return post_form(easy_, fields);
        const auto text = std::make_shared<Rc<String>>(has_fields ? Rc(String::empty()) : to_string(value_));
        easy_.options.form = nullptr;
        easy_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>((*text)->size()));
        return easy_.lend(CURLOPT_POSTFIELDS, (*text)->data(), text);
    }

    Outcome set_share() {
        std::shared_ptr<CURLSH> share = share_in(value_);
        if (!share || share == easy_.share) return CURLE_OK;
        // A transfer may be using a connection of the old one.
        if (easy_.share && (easy_.running_callbacks || easy_.is_in_multi)) return CURLE_BAD_FUNCTION_ARGUMENT;
        const CURLcode outcome = easy_.set(CURLOPT_SHARE, share.get());
        return easy_.share = std::move(share), outcome;
    }

    Outcome keep_request() {
        if (easy_.callback(Callback::Debug))
            throw_value_error(
                "CURLINFO_HEADER_OUT option must not be set when the CURLOPT_DEBUGFUNCTION option is set");
        easy_.options.keeps_request = to_int(value_) == 1;
        easy_.connect_callbacks();
        return easy_.set(CURLOPT_VERBOSE, long{easy_.options.keeps_request});
    }

    Outcome set_callback(Callback which) {
        std::string problem;
        Callable callback = value_.is_null() ? Callable() : resolve_callback(value_, &problem);
        if (!callback && !value_.is_null())
            throw_argument_as("TypeError", is_in_array_ ? 2 : 3, "must be a valid callback for option {}, {}",
                              name_of_option(option_), problem);
        if (which == Callback::Write) easy_.options.body = callback ? Sink::Callback : Sink::Output;
        if (which == Callback::Header) easy_.options.headers = callback ? Sink::Callback : Sink::Nowhere;
        std::swap(easy_.callback(which), callback);
        return easy_.connect_callbacks(), CURLE_OK;
    }

    Outcome set_file(File which) {
        if (!value_.is_null()) {
            const auto* stream = value_.is_resource() ? dynamic_cast<Stream*>(value_.as_resource()->data) : nullptr;
            if (!stream)
                throw_type_error("{}(): supplied {} is not a valid File-Handle resource", caller(),
                                 value_.is_resource() ? "resource" : "argument");
            if (which != File::Read && stream->mode.starts_with('r') && stream->mode.find('+') == stream->mode.npos)
                throw_value_error("{}(): The provided file handle must be writable", caller());
        }
        Rc<Resource> file = value_.is_null() ? nullptr : value_.as_resource();
        if (which == File::Write) easy_.options.body = file ? Sink::File : Sink::Output;
        if (which == File::Header) easy_.options.headers = file ? Sink::File : Sink::Nowhere;
        std::swap(easy_.file(which), file);
        return easy_.connect_callbacks(), CURLE_OK;
    }

    Easy& easy_;
    int64_t option_;
    Value value_;
    bool is_in_array_;
};

} // namespace

bool Easy::set_option(int64_t option, Value value, bool is_in_array) {
    const Setter::Outcome outcome = Setter(*this, option, value, is_in_array).apply();
    return outcome && (status = *outcome) == CURLE_OK;
}

} // namespace zou::curl
