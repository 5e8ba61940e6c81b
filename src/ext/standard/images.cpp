// The size and the type of images, and the IPTC records in JPEG files.
#include "ext/standard/image_formats.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin.h"
#include "runtime/output.h"

namespace zou {

namespace {

constexpr const char* any_bytes = "application/octet-stream";
constexpr const char* flash = "application/x-shockwave-flash";
constexpr int first_application_marker = 0xe0, iptc_marker = 0xed;

/// By IMAGETYPE_*.
constexpr struct {
    const char *extension, *media_type;
} image_types[] = {
    {nullptr, any_bytes},    {".gif", "image/gif"},
    {".jpeg", "image/jpeg"}, {".png", "image/png"},
    {".swf", flash},         {".psd", "image/psd"},
    {".bmp", "image/bmp"},   {".tiff", "image/tiff"},
    {".tiff", "image/tiff"}, {".jpc", any_bytes},
    {".jp2", "image/jp2"},   {".jpx", any_bytes},
    {".jb2", any_bytes},     {".swf", flash},
    {".iff", "image/iff"},   {".bmp", "image/vnd.wap.wbmp"},
    {".xbm", "image/xbm"},   {".ico", "image/vnd.microsoft.icon"},
    {".webp", "image/webp"}, {".avif", "image/avif"},
    {".heif", "image/heif"}, {".svg", "image/svg+xml"},
};

const auto& type_numbered(int64_t type) { return image_types[type > 0 && type < std::ssize(image_types) ? type : 0]; }

String* image_type_to_mime_type(int64_t type) { return intern(type_numbered(type).media_type); }

String* image_type_to_extension(int64_t type, bool includes_dot) {
    const char* extension = type_numbered(type).extension;
    return extension ? intern(extension + !includes_dot) : nullptr;
}

ArrayRc application_segments(std::string_view file) {
    ArrayRc segments;
    for_each_jpeg_segment(file, [&](int marker, std::string_view whole) {
        if (marker >> 4 != first_application_marker >> 4) return;
        const Rc<String> name = String::make(fmt::format("APP{}", marker - first_application_marker));
        if (!segments->contains(name)) segments.set(name, String::make(whole.substr(4)));
    });
    return segments;
}

Owned describe_image(std::string_view file, std::string_view name, ByReference details) {
    const std::optional<ImageHeader> header = read_image_header(file);
    details.assign(header && header->type == ImageType::Jpeg ? application_segments(file) : ArrayRc());
    if (!header && file.size() < 12) function_notice("Error reading from {}!", name);
    if (!header) return false;
    const auto type = static_cast<int64_t>(header->type);
    const Rc<String> attributes = String::make(fmt::format(R"(width="{}" height="{}")", header->width, header->height));
    const Value first[] = {header->width, header->height, type, attributes};
    const bool is_in_pixels = header->width_unit == "px" && header->height_unit == "px";
    ArrayRc fields = ArrayRc::list_of(std::span(first).first(is_in_pixels ? 4 : 3));
    if (header->bits) fields.set("bits"_s, header->bits);
    if (header->channels) fields.set("channels"_s, header->channels);
    fields.set("mime"_s, image_type_to_mime_type(type));
    fields.set("width_unit"_s, String::make(header->width_unit));
    fields.set("height_unit"_s, String::make(header->height_unit));
    return fields;
}

Owned getimagesize(Path filename, ByReference details) {
    details.assign(ArrayRc());
    const Rc<Resource> file = open_stream({std::string(filename), "rb"});
    if (!file) return false;
    // Most headers are in the first bytes, so a large file is rarely read whole.
    const Rc<String> start = stream_of(file).read_rest(256 * 1024);
    if (read_image_header(start->view())) return describe_image(start->view(), filename, details);
    return describe_image(String::concat(start->view(), stream_of(file).read_rest()->view())->view(), filename,
                          details);
}

Owned getimagesizefromstring(String* bytes, ByReference details) {
    return describe_image(bytes->view(), bytes->data(), details);
}

Owned iptcparse(std::string_view block) {
    ArrayRc records;
    const auto byte = [&](size_t at) { return static_cast<size_t>(static_cast<uint8_t>(block[at])); };
    for (size_t at = std::min(block.find("\x1c\x01"), block.find("\x1c\x02"));
         at < block.size() && at + 5 <= block.size() && block[at] == 0x1c;) {
        const bool is_long = byte(at + 3) & 0x80;
        const size_t start = at + (is_long ? 9 : 5);
        if (start > block.size()) break;
        size_t size = 0;
        for (size_t i = start - (is_long ? 4 : 2); i < start; ++i) size = size << 8 | byte(i);
        if (size > block.size() - start) break;
        Value& values = records.cell(String::make(fmt::format("{}#{:03}", byte(at + 1), byte(at + 2))));
        if (values.is_null()) replace(values, ArrayRc());
        ArrayRc::in(values).append(String::make(block.substr(start, size)));
        at = start + size;
    }
    return records->is_empty() ? false : Owned(records);
}

/// A segment with one Photoshop resource, that of IPTC records.
std::string iptc_segment(std::string_view records) {
    using namespace std::string_literals;
    const auto two_bytes = [](size_t number) {
        return std::string{static_cast<char>(number >> 8), static_cast<char>(number)};
    };
    const std::string padded = std::string(records) + std::string(records.size() % 2, '\0');
    return "\xff\xed" + two_bytes(padded.size() + 28) + "Photoshop 3.0\0"s + "8BIM\4\4\0\0\0\0"s +
           two_bytes(padded.size()) + padded;
}

Owned iptcembed(std::string_view records, Path filename, int64_t spool) {
    const Rc<Resource> file = open_stream({.url = std::string(filename), .mode = "rb", .is_quiet = true});
    if (!file) return function_warning("Unable to open {}", filename.c_str()), false;
    const Rc<String> image = stream_of(file).read_rest();
    if (!image->view().starts_with("\xff\xd8")) return false;
    StringBuilder out;
    out += "\xff\xd8";
    bool is_embedded = false;
    const std::string_view picture = for_each_jpeg_segment(image->view(), [&](int marker, std::string_view whole) {
        if (marker != iptc_marker) out += whole;
        if ((marker & ~1) == first_application_marker && !std::exchange(is_embedded, true))
            out += iptc_segment(records);
    });
    out += picture;
    if (spool > 0) write_output(out.view());
    return spool < 2 ? Owned(out.finish()) : true;
}

constexpr BuiltinFunction functions[] = {
    function<image_type_to_mime_type>("image_type_to_mime_type(int $image_type): string").pure(),
    function<image_type_to_extension>(
        "image_type_to_extension(int $image_type, bool $include_dot = true): string|false")
        .pure(),
    function<getimagesize>("getimagesize(string $filename, &$image_info = null): array|false"),
    function<getimagesizefromstring>("getimagesizefromstring(string $string, &$image_info = null): array|false"),
    function<iptcparse>("iptcparse(string $iptc_block): array|false"),
    function<iptcembed>("iptcembed(string $iptc_data, string $filename, int $spool = 0): string|bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("IMAGETYPE_GIF", 1),     constant("IMAGETYPE_JPEG", 2),
    constant("IMAGETYPE_PNG", 3),     constant("IMAGETYPE_SWF", 4),
    constant("IMAGETYPE_PSD", 5),     constant("IMAGETYPE_BMP", 6),
    constant("IMAGETYPE_TIFF_II", 7), constant("IMAGETYPE_TIFF_MM", 8),
    constant("IMAGETYPE_JPC", 9),     constant("IMAGETYPE_JP2", 10),
    constant("IMAGETYPE_JPX", 11),    constant("IMAGETYPE_JB2", 12),
    constant("IMAGETYPE_SWC", 13),    constant("IMAGETYPE_IFF", 14),
    constant("IMAGETYPE_WBMP", 15),   constant("IMAGETYPE_JPEG2000", 9),
    constant("IMAGETYPE_XBM", 16),    constant("IMAGETYPE_ICO", 17),
    constant("IMAGETYPE_WEBP", 18),   constant("IMAGETYPE_AVIF", 19),
    constant("IMAGETYPE_HEIF", 20),   constant("IMAGETYPE_SVG", 21),
    constant("IMAGETYPE_UNKNOWN", 0), constant("IMAGETYPE_COUNT", std::size(image_types)),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
