// What a CurlHandle holds.
//
// libcurl is a shared library, and uses the shared OpenSSL. The executable exports nothing of its own copy, and no
// structure of OpenSSL passes between the two.
#pragma once

#include "ext/opaque_class.h"

#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

#include <map>
#include <vector>

namespace zou::curl {

// PHP's own options.
constexpr int64_t returns_transfer = 19913, binary_transfer = 19914, safe_upload = -1;

/// Null unless scripts may set the option.
const char* name_of_option(int64_t option);
/// Loads and starts the library, unless that has been done. With all that it brings, that takes 4 ms.
void start_library();
bool has_library_started();

/// `(int) $handle` gives its id, by which programs keep their handles in arrays.
extern const NumberHandlers casts_to_id;

template <class State> consteval ObjectHandlers numbered_handlers(const char* refusal_of_new) {
    ObjectHandlers handlers = opaque_handlers<State>(refusal_of_new);
    return handlers.number = &casts_to_id, handlers;
}

/// While one lives, no callback runs PHP code: the library calls some when it frees a handle.
class Silence {
public:
    Silence() : was_silent_(std::exchange(is_silent, true)) {}
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
    ~Silence() { is_silent = was_silent_; }

    static constinit inline bool is_silent = false;

private:
    bool was_silent_;
};

enum class Callback { Write, Header, Read, Progress, Transfer, Match, Debug, Request, HostKey, Count };
enum class File { Write, Header, Read, Log, Count };
/// Where the body or the headers go.
enum class Sink : uint8_t { Nowhere, Output, Result, File, Callback };

/// What the script has set, beyond what the library keeps.
struct Options {
    Callable callbacks[static_cast<int>(Callback::Count)];
    Rc<Resource> files[static_cast<int>(File::Count)];
    Owned private_value = Value::undef();
    Rc<Array> form;                            ///< The fields, if they were given as an array.
    std::map<int, std::shared_ptr<void>> lent; ///< By option: what the library only points to.
    Sink body = Sink::Output, headers = Sink::Nowhere;
    bool keeps_request = false;
};

class Easy {
public:
    Easy() = default;
    ~Easy();
    static Easy& of(Object* object) { return object->native<Easy>(); }
    /// An object that owns `handle`. Given an original, `handle` is the library's copy of it.
    static Rc<Object> adopt(CURL* handle, const Easy* original = nullptr);

    void copy_from(Easy& original);
    void visit(ValueVisitor visitor);
    void reset();
    /// The arguments of errors have the numbers of `curl_setopt`, or of `curl_setopt_array`.
    bool set_option(int64_t option, Value value, bool is_in_array);
    /// Forgets the last transfer.
    void prepare();
    /// Gives up the files that the script has closed.
    void check_files();
    String* result();

    Callable& callback(Callback which) { return options.callbacks[static_cast<int>(which)]; }
    Rc<Resource>& file(File which) { return options.files[static_cast<int>(which)]; }
    template <class T> CURLcode set(int64_t option, T value) {
        return curl_easy_setopt(handle, CURLoption(option), value);
    }
    /// Sets an option to `pointer`, which `owner` keeps valid.
    CURLcode lend(CURLoption option, const void* pointer, std::shared_ptr<void> owner);
    /// Points the library's callbacks at this object.
    void connect_callbacks();

    CURL* handle = nullptr;
    Options options;
    std::shared_ptr<CURLSH> share;
    StringBuilder received;
    Rc<String> request_text;
    FILE* log = nullptr;
    CURLcode status = CURLE_OK;
    char message[CURL_ERROR_SIZE] = {};
    uint32_t running_callbacks = 0;
    bool is_in_multi = false;

private:
    void take_over(CURL* copy, const Easy& original);

    Rc<String> result_;
    std::vector<std::shared_ptr<void>> retired_; ///< Replaced while a transfer may still read them.
};

/// Posts an array as multipart/form-data.
CURLcode post_form(Easy& easy, Array* fields);
/// That of a CurlShareHandle or a CurlSharePersistentHandle, or else null.
std::shared_ptr<CURLSH> share_in(Value value);

} // namespace zou::curl
