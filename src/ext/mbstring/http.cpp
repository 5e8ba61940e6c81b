// Converting the input and the output of a request.
#include "base/ascii.h"
#include "ext/mbstring/state.h"
#include "ext/native_state.h"
#include "ext/standard/encodings.h"
#include "ext/standard/headers.h"
#include "ext/standard/text.h"
#include "runtime/output.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

namespace zou::mbstring {

namespace {

bool mb_parse_str(String* query, ByReference result) {
    result.assign(ArrayRc());
    const std::string_view separators = setting_text("arg_separator.input");
    std::vector<Rc<String>> owned; // Names and values in turn.
    for (std::string_view rest = query->data(); !rest.empty();) {
        const std::string_view pair = rest.substr(0, rest.find_first_of(separators)),
                               name = pair.substr(0, pair.find('='));
        rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
        if (pair.empty()) continue;
        owned.push_back(decode_url(name));
        owned.push_back(decode_url(pair.substr(std::min(name.size() + 1, pair.size()))));
    }
    const std::vector<String*> parts(owned.begin(), owned.end());
    const EncodingList sources = http_input_encodings();
    const Encoding* from = sources.size() == 1 ? sources[0] : detect(parts, sources, detects_strictly());
    if (!from && !sources.empty()) function_warning("Unable to detect encoding");
    identified_input() = parts.empty() ? nullptr : from;

    StringBuilder converted;
    for (size_t i = 0; i < parts.size(); ++i) {
        converted += encode_url(from ? convert(parts[i], *from, internal_encoding()) : owned[i])->view();
        converted += i % 2 ? separators.substr(0, 1) : "=";
    }
    call_builtin("parse_str", converted.finish(), Value(result.reference()));
    return query->size() > 0;
}

struct OutputState {
    bool converts = false;
    std::string held; ///< The start of a character, which the next piece of output ends.
};
constexpr RequestLocal<OutputState> output;

bool is_converted_type(std::string_view type) {
    const std::string pattern = fmt::format("\1{}\1i", setting_text("mbstring.http_output_conv_mimetypes"));
    return call_builtin("preg_match", String::make(pattern), String::make(type)).bits == 1;
}

/// How many bytes at the end are an unfinished character.
size_t unfinished_size(std::string_view text, const Encoding& encoding) {
    if (encoding.unit) return text.size() % encoding.unit;
    if (!encoding.has_telling_leads()) return 0;
    for (size_t at = 0; at < text.size(); at += encoding.size_from_lead(text[at])) {
        if (encoding.size_from_lead(text[at]) > text.size() - at) return text.size() - at;
    }
    return 0;
}

Rc<String> mb_output_handler(String* text, int64_t status) {
    const Encoding* to = http_output_encoding();
    if (!to) return text;
    if (status & OutputBuffer::Start) {
        const std::optional<std::string> type = declared_media_type();
        output->converts = !type || is_converted_type(*type);
        if (output->converts && !to->mime_name.empty() && !output_start()) {
            const std::string_view shown = type ? *type : setting_text("default_mimetype");
            call_builtin("header", String::make(fmt::format("Content-Type: {}; charset={}", shown, to->mime_name)));
        }
    }
    if (!output->converts) return text;
    const std::string all = output->held.append(text->view());
    const size_t size = all.size() - (status & OutputBuffer::Final ? 0 : unfinished_size(all, internal_encoding()));
    output->held = all.substr(size);
    return convert(String::make({all.data(), size}), internal_encoding(), *to);
}

constexpr BuiltinFunction functions[] = {
    function<mb_parse_str>("mb_parse_str(string $string, &$result): bool"),
    function<mb_output_handler>("mb_output_handler(string $string, int $status): string"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

} // namespace zou::mbstring
