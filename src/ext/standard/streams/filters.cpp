// Stream filters, built in and written in PHP.
#include "ext/zlib/filters.h"
#include "ext/iconv/converter.h"
#include "ext/standard/streams/convert_filters.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/resources.h"

#include <algorithm>
#include <deque>

namespace zou {

namespace {

struct ByteFilter final : StreamFilter {
    explicit ByteFilter(char (*convert)(char)) : convert(convert) {}
    bool transform(Stream&, std::string& bytes, bool) override {
        for (char& byte : bytes) byte = convert(byte);
        return true;
    }
    char (*convert)(char);
};

char rot13(char c) { return static_cast<char>(!is_alpha(c) ? c : to_lower(c) < 'n' ? c + 13 : c - 13); }

/// It holds back an incomplete character.
struct CharsetFilter final : StreamFilter {
    bool transform(Stream&, std::string& bytes, bool is_closing) override {
        std::string_view rest = held += bytes;
        StringBuilder out;
        const Conversion result = convert_charset(out, rest, from.c_str(), to.c_str());
        bytes = out.view();
        held.erase(0, held.size() - rest.size());
        if (result == Conversion::Complete || (result == Conversion::Incomplete && !is_closing)) return true;
        return function_warning("iconv stream filter (\"{}\"=>\"{}\"): invalid multibyte sequence", from, to), false;
    }
    std::string from, to, held;
};

using FilterPointer = std::shared_ptr<StreamFilter>;

template <class Filter, auto argument> FilterPointer make(std::string_view, Value) {
    return std::make_shared<Filter>(argument);
}
FilterPointer make_zlib(std::string_view action, Value parameters) {
    return action == "deflate" || action == "inflate" ? make_zlib_filter(action == "deflate", parameters) : nullptr;
}

/// `charsets` is "from/to" or "from.to".
FilterPointer make_charset_filter(std::string_view charsets, Value) {
    const size_t split = charsets.find_first_of("/.");
    auto filter = std::make_shared<CharsetFilter>();
    filter->from = charsets.substr(0, split);
    filter->to = charsets.substr(split + 1);
    return split != not_found && convert_charset("", filter->from.c_str(), filter->to.c_str()) ? filter : nullptr;
}

/// A maker gets the part of the name that a final star stands for, and the parameters.
constexpr std::pair<std::string_view, FilterPointer (*)(std::string_view, Value)> builtin_filters[] = {
    {"zlib.*", make_zlib},
    {"convert.iconv.*", make_charset_filter},
    {"string.rot13", make<ByteFilter, rot13>},
    {"string.toupper", make<ByteFilter, to_upper>},
    {"string.tolower", make<ByteFilter, static_cast<char (*)(char)>(to_lower)>},
    {"convert.*", make_convert_filter},
    {"dechunk", [](std::string_view, Value) { return make_dechunk_filter(); }},
};

struct Brigade final : ResourceData {
    std::string_view type_name() const override { return "userfilter.bucket brigade"; }
    struct Entry {
        Rc<String> data;
        int64_t id = 0; ///< Of its resource, if the script has put it here.
    };
    std::deque<Entry> buckets;
};

struct Bucket final : ResourceData {
    std::string_view type_name() const override { return "userfilter.bucket"; }
};

enum Verdict { Fatal, FeedMe, PassOn };

class UserFilter final : public StreamFilter {
public:
    explicit UserFilter(Rc<Object> object) : object_(std::move(object)) {}

    Owned invoke(String* method, std::span<const Value> arguments = {}) {
        Function* function = object_->klass->methods.find(method);
        return function ? call_method(object_, function, arguments) : Owned();
    }

    void close() override { invoke("onclose"_s); }

    bool transform(Stream& stream, std::string& bytes, bool is_closing) override {
        const Rc<Resource> in = make_resource(std::make_unique<Brigade>()),
                           out = make_resource(std::make_unique<Brigade>());
        const auto buckets_of = [](Resource* brigade) -> auto& {
            return static_cast<Brigade*>(brigade->data)->buckets;
        };
        if (!bytes.empty()) buckets_of(in).push_back({String::make(bytes)});
        const CallingOut guard(stream);
        const auto show_stream = [&](Value value) {
            if (mangled_properties(object_)->contains("stream"_s) || object_->klass->properties.find("stream"_s))
                write_property(object_, "stream"_s, value, object_->klass, false);
        };
        show_stream(stream.resource ? Value(stream.resource) : Value());
        const Rc<Reference> consumed = Reference::make(0);
        const Value arguments[] = {in, out, consumed, is_closing};
        const int64_t verdict = to_int(invoke("filter"_s, arguments));
        show_stream({});
        consumed_ = to_int(consumed);
        if (!buckets_of(in).empty()) function_warning("Unprocessed filter buckets remaining on input brigade");
        bytes.clear();
        for (const auto& bucket : buckets_of(out)) bytes += verdict == PassOn ? bucket.data->view() : "";
        return verdict != Fatal;
    }

    size_t consumed(size_t) const override { return consumed_; }

private:
    Rc<Object> object_;
    size_t consumed_ = 0;
};

struct Registered {
    ArrayRc classes; ///< By the name of the filter.
};
constexpr RequestLocal<Registered> registered;

/// "a.b.c" is served by "a.b.*" and by "a.*" too.
Value class_for_filter(std::string_view name) {
    Value found = registered->classes->get(String::make(name));
    for (size_t dot; found.is_undef() && (dot = name.rfind('.')) != not_found; name = name.substr(0, dot)) {
        found = registered->classes->get(String::concat(name.substr(0, dot), ".*"));
    }
    return found;
}

std::shared_ptr<StreamFilter> make_user_filter(std::string_view name, std::string_view class_name, Value parameters) {
    Class* klass = find_or_autoload_class(class_name);
    if (!klass) {
        return function_warning("User-filter \"{}\" requires class \"{}\", but that class is not defined", name,
                                class_name),
               nullptr;
    }
    const Rc<Object> object = instantiate(klass);
    write_property(object, "filtername"_s, String::make(name), klass, false);
    if (!parameters.is_undef()) write_property(object, "params"_s, parameters, klass, false);
    auto filter = std::make_shared<UserFilter>(object);
    return filter->invoke("oncreate"_s).is_false() ? nullptr : filter;
}

struct FilterHandle final : ResourceData {
    std::string_view type_name() const override { return "stream filter"; }
    Stream* stream; ///< Valid while the filter lives, since only it keeps the filter.
    std::weak_ptr<StreamFilter> filter;
};

template <bool appends>
Rc<Resource> attach_filter(Resource* resource, std::string_view name, int64_t mode, Value parameters) {
    Stream& stream = stream_argument(resource);
    if (!(mode & 3))
        mode = (stream.mode.find_first_of("r+") != not_found) | (stream.mode.find_first_of("waxc+") != not_found) << 1;
    auto handle = std::make_unique<FilterHandle>();
    handle->stream = &stream;
    const CallingOut guard(stream);
    for (const bool reads : {true, false}) {
        if (!(mode & (reads ? 1 : 2))) continue;
        const std::shared_ptr<StreamFilter> filter = make_filter(name, parameters);
        if (!filter) return nullptr;
        if (reads && appends && !stream.refilter(*filter))
            return function_warning("Filter failed to process pre-buffered data"), nullptr;
        FilterChain& chain = reads ? stream.read_filters : stream.write_filters;
        handle->filter = *chain.insert(appends ? chain.end() : chain.begin(), filter);
    }
    return make_resource(std::move(handle));
}

bool stream_filter_remove(Resource* resource) {
    const FilterHandle handle = resource_as<FilterHandle>(resource);
    const std::shared_ptr<StreamFilter> filter = handle.filter.lock();
    if (!filter) throw_invalid_resource("stream filter");
    FilterChain& writers = handle.stream->write_filters;
    const size_t index = std::find(writers.begin(), writers.end(), filter) - writers.begin();
    if (index < writers.size() && !handle.stream->drain_filter(index)) {
        return function_warning("Unable to flush filter, not removing"), false;
    }
    close_resource(resource);
    std::erase(writers, filter);
    std::erase(handle.stream->read_filters, filter);
    filter->close();
    return true;
}

bool stream_filter_register(String* name, String* class_name) {
    if (name->size() == 0 || class_name->size() == 0)
        throw_argument_error(name->size() ? 2 : 1, "must be a non-empty string");
    const auto has_name = [&](const auto& filter) { return filter.first == name->view(); };
    if (registered->classes->contains(name) ||
        std::any_of(std::begin(builtin_filters), std::end(builtin_filters), has_name))
        return false;
    return registered->classes.set(name, class_name), true;
}

ArrayRc stream_get_filters() {
    ArrayRc names;
    for (const auto& filter : builtin_filters) names.append(String::make(filter.first));
    for (const auto entry : *registered->classes) names.append(to_string(entry.key.to_value()));
    return names;
}

Rc<Object> make_bucket(String* data) {
    Rc<Object> bucket = instantiate(builtin_class<"StreamBucket">());
    replace(bucket->slots()[0], make_resource(std::make_unique<Bucket>()));
    replace(bucket->slots()[1], data);
    bucket->slots()[2] = bucket->slots()[3] = data->size();
    return bucket;
}

Rc<Object> stream_bucket_new(Resource* stream, String* buffer) { return stream_argument(stream), make_bucket(buffer); }

Rc<Object> stream_bucket_make_writeable(Resource* resource) {
    auto& buckets = resource_as<Brigade>(resource).buckets;
    if (buckets.empty()) return nullptr;
    const Rc<String> data = buckets.front().data;
    buckets.pop_front();
    return make_bucket(data);
}

template <bool appends> void add_bucket(Resource* resource, Object* bucket) {
    const Value handle = bucket->slots()[0].deref();
    if (handle.is_undef()) throw_argument_error(2, "must have a \"bucket\" property");
    if (!handle.is_resource())
        throw_type_error("{}(): supplied argument is not a valid userfilter.bucket resource",
                         request.frame->function->qualified_name());
    resource_as<Bucket>(handle.as_resource());
    const Brigade::Entry entry{to_string(bucket->slots()[1]), handle.as_resource()->id};
    auto& buckets = resource_as<Brigade>(resource).buckets;
    std::erase_if(buckets, [&](const Brigade::Entry& other) { return other.id == entry.id; });
    buckets.insert(appends ? buckets.end() : buckets.begin(), entry);
}

int64_t default_filter(Object*, Resource*, Resource*, ByReference, bool) { return Fatal; }
bool default_create(Object*) { return true; }
void default_close(Object*) {}

constexpr BuiltinFunction functions[] = {
    function<attach_filter<true>>(
        "stream_filter_append($stream, string $filter_name, int $mode = 0, mixed $params = UNKNOWN)"),
    function<attach_filter<false>>(
        "stream_filter_prepend($stream, string $filter_name, int $mode = 0, mixed $params = UNKNOWN)"),
    function<stream_filter_remove>("stream_filter_remove($stream_filter): bool"),
    function<stream_filter_register>("stream_filter_register(string $filter_name, string $class): bool"),
    function<stream_get_filters>("stream_get_filters(): array"),
    function<stream_bucket_new>("stream_bucket_new($stream, string $buffer): StreamBucket"),
    function<stream_bucket_make_writeable>("stream_bucket_make_writeable($brigade): ?StreamBucket"),
    function<add_bucket<true>>("stream_bucket_append($brigade, StreamBucket $bucket): void"),
    function<add_bucket<false>>("stream_bucket_prepend($brigade, StreamBucket $bucket): void"),
};
constexpr BuiltinFunction filter_methods[] = {
    method<default_filter>("filter($in, $out, &$consumed, bool $closing): tentative int"),
    method<default_create>("onCreate(): tentative bool"),
    method<default_close>("onClose(): tentative void"),
};
constexpr const char* filter_properties[] = {"public string $filtername = ''", "public mixed $params = ''",
                                             "public $stream"};
constexpr const char* bucket_properties[] = {"public $bucket", "public string $data", "public int $datalen",
                                             "public int $dataLength"};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class php_user_filter").with(filter_methods).with(filter_properties),
    BuiltinClass("final class StreamBucket").with(bucket_properties),
};
constexpr BuiltinConstant constants[] = {
    constant("PSFS_PASS_ON", 2),       constant("PSFS_FEED_ME", 1),        constant("PSFS_ERR_FATAL", 0),
    constant("PSFS_FLAG_NORMAL", 0),   constant("PSFS_FLAG_FLUSH_INC", 1), constant("PSFS_FLAG_FLUSH_CLOSE", 2),
    constant("STREAM_FILTER_READ", 1), constant("STREAM_FILTER_WRITE", 2), constant("STREAM_FILTER_ALL", 3),
};
ZOU_BUILTINS("standard", .functions = functions, .classes = classes, .constants = constants);

} // namespace

std::shared_ptr<StreamFilter> make_filter(std::string_view name, Value parameters) {
    const auto checked = [name](FilterPointer filter) {
        if (!filter) function_warning("Unable to create or locate filter \"{}\"", name);
        return filter;
    };
    const Owned class_name = class_for_filter(name);
    for (const auto& [pattern, make_builtin] : builtin_filters) {
        const std::string_view start = pattern.substr(0, pattern.find('*'));
        if (start == pattern ? name == pattern : name.starts_with(start) && class_name.is_undef())
            return checked(make_builtin(name.substr(start.size()), parameters));
    }
    if (class_name.is_undef()) return function_warning("Unable to locate filter \"{}\"", name), nullptr;
    return checked(make_user_filter(name, class_name.as_string()->view(), parameters));
}

} // namespace zou
