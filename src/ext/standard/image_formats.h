// What the headers of image files say of their size.
#pragma once

#include "base/function_ref.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace zou {

/// The values of IMAGETYPE_*.
enum class ImageType {
    Unknown,
    Gif,
    Jpeg,
    Png,
    Swf,
    Psd,
    Bmp,
    TiffII,
    TiffMM,
    Jpc,
    Jp2,
    Jpx,
    Jb2,
    Swc,
    Iff,
    Wbmp,
    Xbm,
    Ico,
    Webp,
    Avif,
    Heif,
    Svg
};

struct ImageHeader {
    ImageType type;
    int64_t width, height;
    int64_t bits = 0, channels = 0; ///< Zero if the format does not say.
    std::string_view width_unit = "px", height_unit = "px";
};

std::optional<ImageHeader> read_image_header(std::string_view file);

/// Gives each segment of a JPEG file before its picture data, with its marker and length. The result is what follows.
std::string_view for_each_jpeg_segment(std::string_view file,
                                       FunctionRef<void(int marker, std::string_view whole)> visit);

} // namespace zou
