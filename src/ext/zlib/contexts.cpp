// Compressing and uncompressing in steps.
#include "ext/native_state.h"
#include "ext/zlib/codec.h"
#include "runtime/conversions.h"

namespace zou::zlib {

namespace {

struct Context {
    Codec codec;
    std::string dictionary;
    int64_t status = Z_OK;

    int set_dictionary(int (*set)(z_stream*, const Bytef*, uInt)) {
        return set(&codec.stream, reinterpret_cast<const Bytef*>(dictionary.data()),
                   static_cast<uInt>(dictionary.size()));
    }
};

int64_t option_of(const Array* options, String* name, int64_t usual) {
    return options->contains(name) ? to_int(options->get(name)) : usual;
}

std::string dictionary_of(const Array* options) {
    const Value given = options->get("dictionary"_s);
    if (given.is_undef()) return {};
    if (given.is_string()) return std::string(given.as_string()->view());
    if (!given.is_array()) throw_argument_type_error(2, "zero-terminated string or array", given);
    std::string dictionary;
    for (const auto entry : *given.as_array()) {
        const Rc<String> word = to_string(entry.value);
        if (word->size() == 0) throw_argument_error(2, "must not contain empty strings");
        if (std::strlen(word->data()) < word->size())
            throw_argument_error(2, "must not contain strings with null bytes");
        (dictionary += word->view()) += '\0';
    }
    return dictionary;
}

int with_window(int64_t encoding, int64_t window) {
    return static_cast<int>(encoding == Raw ? -window : encoding - MAX_WBITS + window);
}

Rc<Object> deflate_init(int64_t encoding, Value given) {
    const ArrayRc options = to_array(given);
    const auto within = [&](String* name, int usual, int least, int most) {
        const int64_t number = option_of(options, name, usual);
        if (number >= least && number <= most) return static_cast<int>(number);
        throw_value_error("deflate_init(): \"{}\" option must be between {} and {}", name->view(), least, most);
    };
    const int level = within("level"_s, -1, -1, 9), memory = within("memory"_s, 8, 1, 9),
              window = within("window"_s, 15, 8, 15);
    const int64_t strategy = option_of(options, "strategy"_s, Z_DEFAULT_STRATEGY);
    if (strategy < Z_DEFAULT_STRATEGY || strategy > Z_FIXED) {
        throw_value_error(
            "deflate_init(): \"strategy\" option must be one of ZLIB_FILTERED, ZLIB_HUFFMAN_ONLY, ZLIB_RLE, "
            "ZLIB_FIXED, or ZLIB_DEFAULT_STRATEGY");
    }
    Rc<Object> object = instantiate(builtin_class<"DeflateContext">());
    Context& context = object->native<Context>();
    context.dictionary = dictionary_of(options);
    if (!context.codec.start_compressing(with_window(encoding_argument(encoding, 1), window), level, memory,
                                         static_cast<int>(strategy)))
        return function_warning("Failed allocating zlib.deflate context"), nullptr;
    if (!context.dictionary.empty()) context.set_dictionary(deflateSetDictionary);
    return object;
}

Rc<Object> inflate_init(int64_t encoding, Value given) {
    const ArrayRc options = to_array(given);
    const int64_t window = option_of(options, "window"_s, MAX_WBITS);
    if (window < 8 || window > MAX_WBITS)
        throw_value_error("zlib window size (logarithm) ({}) must be within 8..15", window);
    Rc<Object> object = instantiate(builtin_class<"InflateContext">());
    Context& context = object->native<Context>();
    context.dictionary = dictionary_of(options);
    if (!is_encoding(encoding))
        throw_value_error("Encoding mode must be ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP or ZLIB_ENCODING_DEFLATE");
    context.codec.start_uncompressing(with_window(encoding, window));
    if (encoding == Raw && !context.dictionary.empty()) context.set_dictionary(inflateSetDictionary);
    return object;
}

int flush_argument(int64_t mode) {
    if (mode >= Z_NO_FLUSH && mode <= Z_BLOCK) return static_cast<int>(mode);
    throw_argument_error(3, "must be one of ZLIB_NO_FLUSH, ZLIB_PARTIAL_FLUSH, ZLIB_SYNC_FLUSH, ZLIB_FULL_FLUSH, "
                            "ZLIB_BLOCK, or ZLIB_FINISH");
}

Rc<String> deflate_add(Object* object, std::string_view data, int64_t mode) {
    Codec& codec = object->native<Context>().codec;
    if (flush_argument(mode) != Z_FINISH && data.empty()) return String::empty();
    StringBuilder out;
    const int status = codec.pump(data, flush_argument(mode), out);
    if (status == Z_STREAM_END) codec.restart();
    if (status >= Z_OK || status == Z_BUF_ERROR) return out.finish();
    return function_warning("zlib error ({})", zError(status)), nullptr;
}

Rc<String> inflate_add(Object* object, std::string_view data, int64_t mode) {
    Context& context = object->native<Context>();
    const int flush = flush_argument(mode);
    if (context.status == Z_STREAM_END) context.codec.restart();
    if (context.status == Z_STREAM_END) context.status = Z_OK;
    if (flush != Z_FINISH && data.empty()) return String::empty();
    StringBuilder out;
    context.status = context.codec.pump(data, flush, out);
    if (context.status == Z_NEED_DICT) {
        if (context.dictionary.empty()) {
            function_warning("Inflating this data requires a preset dictionary, please specify it in the options array "
                             "of inflate_init()");
            return nullptr;
        }
        if (context.set_dictionary(inflateSetDictionary) != Z_OK)
            return function_warning("Dictionary does not match expected dictionary (incorrect adler32 hash)"), nullptr;
        context.status = context.codec.pump(flush, out);
    }
    if (context.status >= Z_OK || context.status == Z_BUF_ERROR) return out.finish();
    return function_warning("{}", zError(static_cast<int>(context.status))), nullptr;
}

int64_t inflate_get_status(Object* object) { return object->native<Context>().status; }
int64_t inflate_get_read_len(Object* object) {
    return static_cast<int64_t>(object->native<Context>().codec.stream.total_in);
}

constexpr BuiltinFunction functions[] = {
    function<deflate_init>("deflate_init(int $encoding, array|object $options = []): DeflateContext|false"),
    function<inflate_init>("inflate_init(int $encoding, array|object $options = []): InflateContext|false"),
    function<deflate_add>(
        "deflate_add(DeflateContext $context, string $data, int $flush_mode = ZLIB_SYNC_FLUSH): string|false"),
    function<inflate_add>(
        "inflate_add(InflateContext $context, string $data, int $flush_mode = ZLIB_SYNC_FLUSH): string|false"),
    function<inflate_get_status>("inflate_get_status(InflateContext $context): int"),
    function<inflate_get_read_len>("inflate_get_read_len(InflateContext $context): int"),
};

int never_equal(Object*, Object*) { return 1; }
constexpr ObjectHandlers deflate_handlers = handlers_for<Context>(
    {.compare = never_equal, .refuses_new = "Cannot directly construct DeflateContext, use deflate_init() instead"});
constexpr ObjectHandlers inflate_handlers = handlers_for<Context>(
    {.compare = never_equal, .refuses_new = "Cannot directly construct InflateContext, use inflate_init() instead"});
constexpr Modifiers opaque = modifier::not_serializable | modifier::forbids_dynamic_properties;
constexpr BuiltinClass classes[] = {
    class_with_state<Context>("final class InflateContext", inflate_handlers).with(opaque),
    class_with_state<Context>("final class DeflateContext", deflate_handlers).with(opaque),
};
ZOU_BUILTINS("zlib", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::zlib
