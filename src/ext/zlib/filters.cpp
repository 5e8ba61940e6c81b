#include "ext/zlib/filters.h"

#include "ext/zlib/codec.h"
#include "runtime/builtin_errors.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

struct ZlibFilter final : StreamFilter {
    bool transform(Stream&, std::string& bytes, bool is_closing) override {
        StringBuilder out;
        const int status = codec.pump(bytes, is_closing ? Z_FINISH : Z_NO_FLUSH, out);
        bytes = out.view();
        return status >= Z_OK || status == Z_BUF_ERROR || (function_notice("zlib: {}", zError(status)), false);
    }

    zlib::Codec codec;
};

} // namespace

std::shared_ptr<StreamFilter> make_zlib_filter(bool compresses, Value parameters) {
    const ArrayRc options = parameters.is_array() || parameters.is_object() ? to_array(parameters) : ArrayRc();
    const auto checked = [](Value given, int usual, int least, int most, const char* complaint) {
        const int64_t number = given.is_undef() ? usual : to_int(given);
        if (number >= least && number <= most) return static_cast<int>(number);
        return function_warning("{} ({})", complaint, number), usual;
    };
    auto filter = std::make_shared<ZlibFilter>();
    const int window = checked(options->get("window"_s), zlib::Raw, zlib::Raw, compresses ? zlib::Gzip : zlib::Either,
                               "Invalid parameter given for window size");
    if (!compresses) return filter->codec.start_uncompressing(window) ? filter : nullptr;
    const int memory =
        checked(options->get("memory"_s), MAX_MEM_LEVEL, 1, MAX_MEM_LEVEL, "Invalid parameter given for memory level");
    const int level = checked(parameters.is_number() || parameters.is_string() ? parameters : options->get("level"_s),
                              -1, -1, 9, "Invalid compression level specified.");
    return filter->codec.start_compressing(window, level, memory) ? filter : nullptr;
}

} // namespace zou
