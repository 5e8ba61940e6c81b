// Stream wrappers written in PHP.
#include "base/scope_exit.h"
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

#include <sys/file.h>

#include <algorithm>
#include <map>

namespace zou {

namespace {

/// An object of the user's class.
class Handler {
public:
    Handler(Class* klass, Resource* context) : object_(instantiate(klass)) {
        write_property(object_, "context"_s, context ? Value(context) : Value(), klass, false);
        if (klass->magic.constructor) call_method(object_, klass->magic.constructor);
    }

    /// Undef if there is no such method.
    Owned call(const char* method, std::initializer_list<Value> arguments = {}) const {
        const Value name[] = {object_, intern(method)};
        const Callable callable = resolve_callback(ArrayRc::list_of(name));
        return callable ? zou::call(callable, std::span(arguments)) : Owned(Value::undef());
    }

    /// Warns if there is no such method.
    Owned require(const char* method, std::initializer_list<Value> arguments = {}, const char* consequence = "") const {
        Owned result = call(method, arguments);
        if (result.is_undef()) function_warning("{}::{} is not implemented!{}", class_name(), method, consequence);
        return result;
    }

    std::string_view class_name() const { return type_name(object_); }
    Object* object() const { return object_; }

private:
    Rc<Object> object_;
};

class UserStream final : public Stream {
public:
    UserStream(Handler handler, std::string_view open_mode) : handler_(std::move(handler)) {
        kind = "user-space";
        mode = open_mode;
        reads_fully_ = false;
    }

    ~UserStream() override {
        is_abandoned_ = request.exception != nullptr; // PHP calls no method then.
        finish_unreferenced();
    }

    void finish_raw() override {
        if (is_abandoned_) return;
        if (has_written_) flush();
        ask("stream_close");
    }
    bool flush() override { return has_written_ = false, to_bool(ask("stream_flush")); }
    bool can_truncate() override { return handler_.object()->klass->methods.find("stream_truncate"_s); }
    bool truncate(size_t size) override {
        const Owned result = demand("stream_truncate", {size});
        if (!result.is_bool())
            function_warning("{}::stream_truncate value must be of type bool, {} given", handler_.class_name(),
                             value_name(result));
        return result.is_true();
    }
    bool status(struct stat& about) override {
        const Owned result = demand("stream_stat");
        if (result.is_array()) about = status_from_array(result.as_array());
        return result.is_array();
    }
    bool lock(int operation) override {
        if (operation == 0) return !ask("stream_lock", {0}).is_false();
        return demand("stream_lock", {operation & LOCK_UN ? 3 | (operation & LOCK_NB) : operation}).is_true();
    }
    bool set_blocking(bool blocks) override { return set_option(Blocking, int{blocks}, {}); }
    bool set_timeout(int64_t seconds, int64_t microseconds) override {
        return set_option(ReadTimeout, seconds, microseconds);
    }
    bool set_buffer(bool for_writing, int64_t size) override {
        return set_option(for_writing ? WriteBuffer : ReadBuffer, size ? 2 : 0, size ? size : BUFSIZ);
    }
    int descriptor_to_select() override {
        const Owned result = demand("stream_cast", {3});
        if (result.is_undef() || !to_bool(result)) return -1;
        auto* inner = result.is_resource() ? dynamic_cast<Stream*>(result.as_resource()->data) : nullptr;
        if (inner && !inner->is_calling_out) return zou::descriptor_to_select(*inner);
        function_warning("{}::stream_cast must {}", handler_.class_name(),
                         inner ? "not return itself" : "return a stream resource");
        return -1;
    }
    void describe(ArrayRc& meta) override {
        Stream::describe(meta);
        meta.set("wrapper_data"_s, handler_.object());
    }
    void prepare_for_inclusion(Value opened_path) {
        if (opened_path.is_string()) uri = opened_path.as_string()->view();
        set_buffer(false, 0);
        demand("stream_stat");
    }

private:
    enum Option { Blocking = 1, ReadBuffer, WriteBuffer, ReadTimeout };

    bool set_option(Option option, Value first, Value second) {
        const Owned result = demand("stream_set_option", {static_cast<int>(option), first, second});
        return !result.is_undef() && to_bool(result);
    }

    Owned ask(const char* method, std::initializer_list<Value> arguments = {}) {
        const CallingOut guard(*this);
        return handler_.call(method, arguments);
    }
    Owned demand(const char* method, std::initializer_list<Value> arguments = {}, const char* consequence = "") {
        const CallingOut guard(*this);
        return handler_.require(method, arguments, consequence);
    }

    bool probe_end() override {
        const Owned result = demand("stream_eof", {}, " Assuming EOF");
        return has_ended_ = result.is_undef() || to_bool(result);
    }

    Size read_raw(char* bytes, size_t size) override {
        const Owned result = demand("stream_read", {size});
        if (result.is_undef() || result.is_false()) return {};
        const CallingOut guard(*this);
        const Rc<String> text = to_string(result);
        if (text->size() > size) {
            function_warning(
                "{}::stream_read - read {} bytes more data than requested ({} read, {} max) - excess data will be lost",
                handler_.class_name(), text->size() - size, text->size(), size);
        }
        probe_end();
        return text->view().copy(bytes, size);
    }

    Size write_raw(std::string_view bytes) override {
        bytes = bytes.substr(0, chunk_size);
        const Owned result = demand("stream_write", {String::make(bytes)});
        const CallingOut guard(*this);
        const int64_t count = result.is_undef() || result.is_false() ? -1 : to_int(result);
        if (count < 0) return {};
        has_written_ = true;
        if (static_cast<size_t>(count) <= bytes.size()) return count;
        function_warning("{}::stream_write wrote {} bytes more data than requested ({} written, {} max)",
                         handler_.class_name(), count - bytes.size(), count, bytes.size());
        return bytes.size();
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const CallingOut guard(*this);
        const Owned moved = ask("stream_seek", {offset, whence});
        if (moved.is_undef()) {
            is_seekable = false;
            function_warning("Stream does not support seeking");
        }
        const Owned reached = to_bool(moved) ? demand("stream_tell") : Owned();
        return reached.is_int() ? std::optional(reached.as_int()) : std::nullopt;
    }

    Handler handler_;
    bool has_written_ = false, is_abandoned_ = false;
};

class UserDirectory final : public DirectoryStream {
public:
    explicit UserDirectory(Handler handler) : handler_(std::move(handler)) { kind = "user-space-dir"; }

    Rc<String> next_name() override {
        const Owned name = Handler(handler_).require("dir_readdir");
        return name.is_undef() || name.is_bool() ? nullptr : to_string(name);
    }
    void describe(ArrayRc& meta) override { Stream::describe(meta), meta.set("wrapper_data"_s, handler_.object()); }
    void rewind() override { Handler(handler_).call("dir_rewinddir"); }
    ~UserDirectory() override { finish_unreferenced(); }
    void finish_raw() override { Handler(handler_).call("dir_closedir"); }

private:
    Handler handler_;
};

/// As PHP passes them. Wrappers look for 128, which says that the file is opened as code.
constexpr int64_t options_of_inclusion = 0x10081;

class UserWrapper final : public StreamWrapper {
public:
    explicit UserWrapper(Class* klass) : StreamWrapper("user-space"), class_(klass) {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        if (request.url == opening_) return error = "infinite recursion prevented", nullptr;
        const std::string outer = std::exchange(opening_, request.url);
        const ScopeExit leave([&] { opening_ = outer; });
        Handler handler(class_, request.context);
        const int64_t options = request.is_for_inclusion ? options_of_inclusion : request.uses_include_path ? 17 : 16;
        const Rc<Reference> opened_path = Reference::make({});
        const Owned result =
            handler.call("stream_open", {String::make(request.url), String::make(request.mode), options, opened_path});
        if (!to_bool(result)) return error = failure_of("stream_open", result), nullptr;
        auto stream = std::make_unique<UserStream>(std::move(handler), request.mode);
        if (request.is_for_inclusion) stream->prepare_for_inclusion(opened_path->value);
        return stream;
    }

    std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error) override {
        Handler handler(class_, request.context);
        const Owned result = handler.call("dir_opendir", {String::make(request.url), 0});
        if (to_bool(result)) return std::make_unique<UserDirectory>(std::move(handler));
        return error = failure_of("dir_opendir", result), nullptr;
    }

    bool status(const std::string& url, struct stat& about, bool of_link, bool is_quiet) override {
        const Owned result =
            Handler(class_, nullptr).require("url_stat", {String::make(url), of_link | is_quiet << 1 | 4});
        if (result.is_array()) about = status_from_array(result.as_array());
        return result.is_array();
    }

    bool unlink(const std::string& url, Resource* context) override {
        return perform("unlink", {String::make(url)}, context);
    }
    bool rename(const std::string& from, const std::string& to, Resource* context) override {
        return perform("rename", {String::make(from), String::make(to)}, context);
    }
    bool make_directory(const std::string& url, int64_t mode, bool is_recursive, Resource* context) override {
        return perform("mkdir", {String::make(url), mode, is_recursive | 8}, context);
    }
    bool remove_directory(const std::string& url, Resource* context) override {
        return perform("rmdir", {String::make(url), 8}, context);
    }
    bool change_metadata(const std::string& url, Metadata what, Value value) override {
        return Handler(class_, nullptr)
            .require("stream_metadata", {String::make(url), static_cast<int>(what), value})
            .is_true();
    }

private:
    std::string failure_of(const char* method, Value result) const {
        return fmt::format("\"{}::{}\" {}", class_->name->data(), method,
                           result.is_undef() ? "is not implemented" : "call failed");
    }

    bool perform(const char* method, std::initializer_list<Value> arguments, Resource* context) const {
        const Owned result = Handler(class_, context).call(method, arguments);
        if (result.is_undef()) function_warning("{}::{} failed!", class_->name->data(), method);
        return result.is_true();
    }

    Class* class_;
    std::string opening_; ///< The URL for which `stream_open` is running.
};

struct UserWrappers {
    std::map<std::pair<Class*, bool>, UserWrapper> all; ///< By class, and whether it is remote.
};
constexpr RequestLocal<UserWrappers> user_wrappers;

WrapperTable::iterator find_scheme(WrapperTable& table, std::string_view scheme) {
    return std::find_if(table.begin(), table.end(), [&](const auto& entry) { return entry.first == scheme; });
}

bool stream_wrapper_register(std::string_view scheme, std::string_view class_name, int64_t flags) {
    Class* klass = find_or_autoload_class(class_name);
    if (!klass) throw_argument_as("TypeError", 2, "must be a valid class name, {} given", class_name);
    if (find_scheme(active_wrappers(), scheme) != active_wrappers().end()) {
        return function_warning("Protocol {}:// is already defined.", scheme), false;
    }
    if (!std::all_of(scheme.begin(), scheme.end(), is_scheme_character)) {
        function_warning("Invalid protocol scheme specified. Unable to register wrapper class {} to {}://",
                         klass->name->data(), scheme);
        return false;
    }
    UserWrapper& wrapper = user_wrappers->all.try_emplace({klass, flags & 1}, klass).first->second;
    wrapper.is_remote = flags & 1;
    active_wrappers().emplace_back(scheme, &wrapper);
    return true;
}

bool stream_wrapper_unregister(std::string_view scheme) {
    const auto entry = find_scheme(active_wrappers(), scheme);
    if (entry == active_wrappers().end()) return function_warning("Unable to unregister {}://", scheme), false;
    active_wrappers().erase(entry);
    return true;
}

bool stream_wrapper_restore(std::string_view scheme) {
    WrapperTable originals = builtin_wrappers();
    const auto original = find_scheme(originals, scheme), active = find_scheme(active_wrappers(), scheme);
    if (original == originals.end()) return function_warning("{}:// never existed, nothing to restore", scheme), false;
    if (active != active_wrappers().end()) {
        if (*active == *original) return function_notice("{}:// was never changed, nothing to restore", scheme), true;
        active_wrappers().erase(active);
    }
    active_wrappers().push_back(*original);
    return true;
}

ArrayRc stream_get_wrappers() {
    ArrayRc schemes;
    for (const auto& entry : active_wrappers()) schemes.append(String::make(entry.first));
    return schemes;
}

bool stream_is_local(Value stream) {
    if (stream.is_resource() && !stream_argument(stream.as_resource()).wrapper_name) return false;
    std::string url =
        stream.is_resource() ? stream_argument(stream.as_resource()).uri : std::string(to_string(stream)->view());
    return !wrapper_for(url).is_remote;
}

constexpr BuiltinFunction functions[] = {
    function<stream_wrapper_register>("stream_wrapper_register(string $protocol, string $class, int $flags = 0): bool"),
    alias("stream_register_wrapper", "stream_wrapper_register"),
    function<stream_wrapper_unregister>("stream_wrapper_unregister(string $protocol): bool"),
    function<stream_wrapper_restore>("stream_wrapper_restore(string $protocol): bool"),
    function<stream_get_wrappers>("stream_get_wrappers(): array"),
    function<stream_is_local>("stream_is_local($stream): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("STREAM_USE_PATH", 1),           constant("STREAM_IGNORE_URL", 2),
    constant("STREAM_REPORT_ERRORS", 8),      constant("STREAM_MUST_SEEK", 16),
    constant("STREAM_URL_STAT_LINK", 1),      constant("STREAM_URL_STAT_QUIET", 2),
    constant("STREAM_MKDIR_RECURSIVE", 1),    constant("STREAM_IS_URL", 1),
    constant("STREAM_OPTION_BLOCKING", 1),    constant("STREAM_OPTION_READ_TIMEOUT", 4),
    constant("STREAM_OPTION_READ_BUFFER", 2), constant("STREAM_OPTION_WRITE_BUFFER", 3),
    constant("STREAM_BUFFER_NONE", 0),        constant("STREAM_BUFFER_LINE", 1),
    constant("STREAM_BUFFER_FULL", 2),        constant("STREAM_CAST_AS_STREAM", 0),
    constant("STREAM_CAST_FOR_SELECT", 3),    constant("STREAM_META_TOUCH", 1),
    constant("STREAM_META_OWNER", 3),         constant("STREAM_META_OWNER_NAME", 2),
    constant("STREAM_META_GROUP", 5),         constant("STREAM_META_GROUP_NAME", 4),
    constant("STREAM_META_ACCESS", 6),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
