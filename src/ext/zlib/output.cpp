// Compressing a response for a client that accepts it.
#include "runtime/output.h"
#include "base/ascii.h"
#include "ext/native_state.h"
#include "ext/zlib/codec.h"
#include "ext/zlib/filters.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

namespace zou::zlib {

namespace {

struct Response {
    std::optional<Codec> codec;
    String* coding = nullptr;
};
constexpr RequestLocal<Response> response;

/// Null if the client accepts neither.
String* accepted_coding() {
    const Value* server = global_variables().find("_SERVER"_s);
    const Value header =
        server && server->deref().is_array() ? server->deref().as_array()->get("HTTP_ACCEPT_ENCODING"_s) : Value();
    for (String* coding : {"gzip"_s, "deflate"_s}) {
        if (header.is_string() && std::strstr(header.as_string()->data(), coding->data())) return coding;
    }
    return nullptr;
}

Rc<String> ob_gzhandler(std::string_view data, int64_t phase) {
    if (phase & OutputBuffer::Start) {
        response->coding = output_start() ? nullptr : accepted_coding();
        if (!response->coding) return nullptr;
        response->codec.emplace().start_compressing(response->coding == "gzip"_s ? Gzip : Deflate,
                                                    static_cast<int>(setting_number("zlib.output_compression_level")));
    }
    if (!response->codec) return nullptr;
    if (phase & OutputBuffer::Clean) return String::empty();
    if (response->codec->stream.total_out == 0 && !output_start()) {
        call_builtin("header", String::concat("Content-Encoding: ", response->coding->view()));
        call_builtin("header", "Vary: Accept-Encoding"_s, false);
    }
    StringBuilder out;
    response->codec->pump(data, phase & OutputBuffer::Final ? Z_FINISH : Z_SYNC_FLUSH, out);
    if (phase & OutputBuffer::Final) response->codec.reset();
    return out.finish();
}

String* zlib_get_coding_type() { return response->coding; }

/// `setting` is a flag, or the size of the pieces.
void start_compression(std::string_view setting) {
    std::string ignored;
    const int64_t size = equals_ignoring_case(setting, "on") ? 1 : parse_quantity(setting, ignored);
    if (size == 0 || !(response->coding = accepted_coding())) return;
    auto buffer = std::make_unique<OutputBuffer>();
    buffer->name = "zlib output compression"_s;
    buffer->builtin_handler = [](std::string_view content, int phase) {
        const Rc<String> compressed = ob_gzhandler(content, phase);
        return compressed ? compressed : String::make(content);
    };
    buffer->chunk_size = size > 1 ? size : 16384;
    buffer->flags = OutputBuffer::StandardFlags;
    push_output_buffer(std::move(buffer));
    if (const std::string_view handler = setting_text("zlib.output_handler"); !handler.empty())
        call_builtin("ob_start", String::make(handler), static_cast<int64_t>(output_buffers().back()->chunk_size));
}

bool accepts_setting(std::string_view name, std::string_view value) {
    if (name != "zlib.output_compression" || !request.frame) return true;
    if (output_start()) return function_warning("Cannot change zlib.output_compression - headers already sent"), false;
    if (!setting_flag(name)) start_compression(value);
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<ob_gzhandler>("ob_gzhandler(string $data, int $flags): string|false"),
    function<zlib_get_coding_type>("zlib_get_coding_type(): string|false"),
};
ZOU_BUILTINS("zlib", .functions = functions, .accepts_setting = accepts_setting);

} // namespace

} // namespace zou::zlib

void zou::start_configured_compression() { zlib::start_compression(setting_text("zlib.output_compression")); }
