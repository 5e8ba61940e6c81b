#include "ext/standard/image_formats.h"
#include "ext/standard/text.h"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string>

namespace zou {

namespace {

using Header = std::optional<ImageHeader>;
using enum ImageType;
using namespace std::string_view_literals;

/// Reading past the end gives zeros.
struct Bytes {
    std::string_view text;

    Bytes from(size_t at, size_t size = SIZE_MAX) const { return {text.substr(std::min(at, text.size()), size)}; }
    bool has(size_t at, std::string_view mark) const { return from(at).text.starts_with(mark); }
    int64_t number(size_t at, size_t size, bool is_big_endian) const {
        int64_t value = 0;
        for (size_t i = 0; i < size && at + size <= text.size(); ++i)
            value = value << 8 | static_cast<uint8_t>(text[at + (is_big_endian ? i : size - 1 - i)]);
        return value;
    }
    int64_t big(size_t at, size_t size) const { return number(at, size, true); }
    int64_t little(size_t at, size_t size) const { return number(at, size, false); }
    Header if_at_least(size_t size, const ImageHeader& header) const {
        return text.size() >= size ? Header(header) : std::nullopt;
    }
};

Header read_jpeg(Bytes file) {
    Header header;
    for_each_jpeg_segment(file.text, [&](int marker, std::string_view whole) {
        const Bytes frame{whole};
        if (!header && marker >> 4 == 0xc && (marker == 0xc0 || marker % 4 != 0))
            header = {Jpeg, frame.big(7, 2), frame.big(5, 2), frame.big(4, 1), frame.big(9, 1)};
    });
    return header;
}

/// Its frame is four numbers of a given count of bits, in twentieths of a pixel.
Header read_swf(Bytes frame, ImageType type) {
    const auto bits = [&](int64_t at, int64_t count) {
        return frame.big(at / 8, 5) >> (40 - at % 8 - count) & ((int64_t{1} << count) - 1);
    };
    const int64_t size = bits(0, 5);
    const auto edge = [&](int index) { return bits(5 + index * size, size); };
    return frame.if_at_least(32, {type, (edge(1) - edge(0)) / 20, (edge(3) - edge(2)) / 20});
}

Header read_compressed_swf(Bytes body) {
    char frame[64];
    uLongf size = sizeof frame;
    uncompress(reinterpret_cast<Bytef*>(frame), &size, reinterpret_cast<const Bytef*>(body.text.data()),
               body.text.size());
    return read_swf({{frame, size}}, Swc);
}

Header read_bmp(Bytes file) {
    const int64_t size = file.little(14, 4);
    if (size == 12) return file.if_at_least(30, {Bmp, file.little(18, 2), file.little(20, 2), file.little(24, 2)});
    if (size < 12 || (size > 64 && size != 108 && size != 124)) return {};
    const int64_t height = static_cast<int32_t>(file.little(22, 4));
    return file.if_at_least(30, {Bmp, file.little(18, 4), std::abs(height), file.little(28, 2)});
}

Header read_tiff(Bytes file, bool is_big_endian) {
    const auto number = [&](size_t at, size_t size) { return file.number(at, size, is_big_endian); };
    ImageHeader header{is_big_endian ? TiffMM : TiffII, 0, 0};
    const int64_t directory = number(4, 4);
    for (int64_t i = 0; i < number(directory, 2); ++i) {
        const int64_t entry = directory + 2 + 12 * i, tag = number(entry, 2), form = number(entry + 2, 2);
        const int64_t value = number(entry + 8, form == 1 || form == 6 ? 1 : form == 3 || form == 8 ? 2 : 4);
        if (tag == 0x100 || tag == 0xa002) header.width = value;
        if (tag == 0x101 || tag == 0xa003) header.height = value;
    }
    return header.width && header.height ? Header(header) : std::nullopt;
}

Header read_codestream(Bytes stream, ImageType type) {
    ImageHeader header{type, stream.big(8, 4), stream.big(12, 4), 0, stream.big(40, 2)};
    if (!stream.has(2, "\xff\x51") || header.channels == 0 || header.channels > 256) return {};
    for (int64_t i = 0; i < header.channels; ++i) header.bits = std::max(header.bits, stream.big(42 + 3 * i, 1) + 1);
    return header;
}

/// The content of the first box with that name, in the ISO base media format.
Bytes find_box(Bytes boxes, std::string_view name) {
    for (int64_t size; size = boxes.big(0, 4), !boxes.has(4, name); boxes = boxes.from(size)) {
        if (size < 8) return {};
    }
    return (boxes.big(0, 4) < 8 ? boxes : boxes.from(0, boxes.big(0, 4))).from(8);
}

Header read_heif(Bytes file) {
    const std::string_view brands = find_box(file, "ftyp").text;
    const auto has_brand = [&](const char* brand) { return brands.find(brand) != brands.npos; };
    const bool is_avif = has_brand("avif") || has_brand("avis");
    if (!is_avif && !has_brand("mif1") && !has_brand("heic") && !has_brand("heix")) return {};
    const Bytes properties = find_box(find_box(find_box(file, "meta").from(4), "iprp"), "ipco");
    ImageHeader header{is_avif ? Avif : Heif, 0, 0};
    // Tiles and thumbnails have extents too, none larger than the picture's.
    for (Bytes box = properties; box.big(0, 4) >= 8; box = box.from(box.big(0, 4))) {
        if (box.has(4, "ispe") && box.big(12, 4) >= header.width)
            header.width = box.big(12, 4), header.height = box.big(16, 4);
    }
    const Bytes depths = find_box(properties, "pixi");
    header.bits = depths.big(5, 1);
    header.channels = depths.big(4, 1) + (find_box(properties, "auxC").text.find("alpha") != std::string_view::npos);
    return header;
}

Header read_iff(Bytes file) {
    if (!file.has(8, "ILBM") && !file.has(8, "PBM ")) return {};
    for (Bytes chunk = file.from(12); chunk.text.size() >= 17; chunk = chunk.from(8 + (chunk.big(4, 4) + 1) / 2 * 2)) {
        if (chunk.has(0, "BMHD")) return ImageHeader{Iff, chunk.big(8, 2), chunk.big(10, 2), chunk.big(16, 1)};
    }
    return {};
}

/// The last of the icons with the most colours.
Header read_icon(Bytes file) {
    Header best;
    for (int64_t i = 0; i < file.little(4, 2); ++i) {
        const Bytes entry = file.from(6 + 16 * i);
        const auto side = [&](size_t at) { return entry.big(at, 1) ? entry.big(at, 1) : 256; };
        if (entry.text.size() >= 16 && (!best || entry.little(6, 2) >= best->bits))
            best = {Ico, side(0), side(1), entry.little(6, 2)};
    }
    return best;
}

Header read_webp(Bytes file) {
    constexpr int64_t mask = 0x3fff;
    if (file.has(12, "VP8 "))
        return file.if_at_least(30, {Webp, file.little(26, 2) & mask, file.little(28, 2) & mask, 8});
    if (file.has(12, "VP8X")) return file.if_at_least(30, {Webp, file.little(24, 3) + 1, file.little(27, 3) + 1, 8});
    const int64_t sides = file.little(21, 4);
    return file.has(12, "VP8L") ? file.if_at_least(30, {Webp, (sides & mask) + 1, (sides >> 14 & mask) + 1, 8})
                                : std::nullopt;
}

Header read_wbmp(Bytes file) {
    constexpr int64_t longest_side = 2048;
    size_t at = 1;
    const auto number = [&] {
        int64_t value = 0, byte;
        do value = std::min(value << 7 | ((byte = file.big(at++, 1)) & 0x7f), longest_side + 1);
        while (byte & 0x80);
        return value > longest_side ? 0 : value;
    };
    number();
    const ImageHeader header{Wbmp, number(), number()};
    return header.width && header.height ? Header(header) : std::nullopt;
}

Header read_xbm(std::string_view text) {
    ImageHeader header{Xbm, 0, 0};
    for (size_t at = 0; (at = text.find("#define", at)) != text.npos; ++at) {
        char name[256];
        int value;
        if (std::sscanf(std::string(text.substr(at, 300)).c_str(), "#define %255s %d", name, &value) != 2)
            continue; // NOLINT(cert-err34-c)
        const std::string_view whole = name, last_word = whole.substr(whole.rfind('_') + 1);
        if (last_word == "width") header.width = value;
        if (last_word == "height") header.height = value;
        if (header.width && header.height) return header;
    }
    return {};
}

/// Takes a length such as "12" or "4cm" from an attribute of an element's tag.
bool read_svg_length(std::string_view tag, std::string_view attribute, int64_t& number, std::string_view& unit) {
    static constexpr ByteSet spaces(" \t\r\n"), name_ends(" \t\r\n=/>"), digits("0123456789");
    for (tag.remove_prefix(name_ends.span(tag, false));;) {
        tag.remove_prefix(spaces.span(tag));
        const std::string_view name = tag.substr(0, name_ends.span(tag, false));
        const size_t open = tag.find_first_of("\"'"), close = open == not_found ? open : tag.find(tag[open], open + 1);
        if (name.empty() || close == not_found) return false;
        const std::string_view value = tag.substr(open + 1, close - open - 1),
                               letters = value.substr(digits.span(value));
        tag.remove_prefix(close + 1);
        if (name != attribute) continue;
        if (!letters.empty()) unit = letters;
        return std::from_chars(value.begin(), letters.begin(), number).ec == std::errc() &&
               std::ranges::all_of(letters, is_alpha);
    }
}

Header read_svg(std::string_view text) {
    while (text.starts_with("<?") || text.starts_with("<!")) {
        const bool has_subset = !text.starts_with("<!--") && text.find('[') < text.find('>');
        const size_t end = text.find(text.starts_with("<!--") ? "-->" : has_subset ? "]>" : ">");
        text.remove_prefix(std::min(text.find('<', end), text.size()));
    }
    const std::string_view name = text.substr(0, text.find_first_of(" \t\r\n/>"));
    ImageHeader header{Svg};
    const bool is_read = !name.empty() && equals_ignoring_case(name.substr(name.find_last_of("<:") + 1), "svg") &&
                         read_svg_length(text, "width", header.width, header.width_unit) &&
                         read_svg_length(text, "height", header.height, header.height_unit);
    return is_read ? Header(header) : std::nullopt;
}

} // namespace

std::string_view for_each_jpeg_segment(std::string_view file, FunctionRef<void(int, std::string_view)> visit) {
    constexpr int end_of_image = 0xd9, start_of_scan = 0xda;
    for (Bytes rest = Bytes{file}.from(2);;) {
        rest = rest.from(rest.text.find('\xff'));
        while (rest.has(0, "\xff\xff")) rest = rest.from(1);
        const auto marker = static_cast<int>(rest.big(1, 1));
        if (marker == end_of_image || marker == start_of_scan || rest.big(2, 2) < 2) return rest.text;
        visit(marker, rest.text.substr(0, 2 + rest.big(2, 2)));
        rest = rest.from(2 + rest.big(2, 2));
    }
}

Header read_image_header(std::string_view text) {
    const Bytes file{text};
    if (file.has(0, "GIF"))
        return file.if_at_least(11, {Gif, file.little(6, 2), file.little(8, 2), (file.big(10, 1) & 7) + 1, 3});
    if (file.has(0, "\xff\xd8\xff")) return read_jpeg(file);
    if (file.has(0, "\x89PNG\r\n\x1a\n"))
        return file.if_at_least(25, {Png, file.big(16, 4), file.big(20, 4), file.big(24, 1)});
    if (file.has(0, "FWS")) return read_swf(file.from(8), Swf);
    if (file.has(0, "CWS")) return read_compressed_swf(file.from(8));
    if (file.has(0, "8BP")) return file.if_at_least(22, {Psd, file.big(18, 4), file.big(14, 4)});
    if (file.has(0, "BM")) return read_bmp(file);
    if (file.has(0, "\xff\x4f\xff")) return read_codestream(file, Jpc);
    if (file.has(0, "RIF")) return file.has(8, "WEBP") ? read_webp(file) : std::nullopt;
    if (file.has(0, "II*\0"sv) || file.has(0, "MM\0*"sv)) return read_tiff(file, text[0] == 'M');
    if (file.has(0, "FORM")) return read_iff(file);
    if (file.has(0, "\0\0\1\0"sv)) return read_icon(file);
    if (file.has(0, "\0\0\0\x0cjP  "sv)) return read_codestream(find_box(file, "jp2c"), Jp2);
    if (file.has(4, "ftyp")) return read_heif(file);
    if (file.has(0, "<")) return read_svg(text);
    return file.has(0, "\0"sv) ? read_wbmp(file) : read_xbm(text);
}

} // namespace zou
