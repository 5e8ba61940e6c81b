#include "ext/iconv/converter.h"

#include <iconv.h>

#include <cerrno>
#include <map>
#include <string>

namespace zou {

namespace {

/// Opening one loads a module, so they are kept. Null if the conversion is not supported.
iconv_t descriptor_for(const char* from, const char* to) {
    static auto& open = *new std::map<std::pair<std::string, std::string>, iconv_t>;
    if (const auto found = open.find({from, to}); found != open.end()) return found->second;
    if (open.size() >= 64) {
        for (const auto& entry : open) iconv_close(entry.second);
        open.clear();
    }
    const iconv_t descriptor = iconv_open(to, from);
    return reinterpret_cast<intptr_t>(descriptor) == -1 ? nullptr : open[{from, to}] = descriptor;
}

} // namespace

Conversion convert_charset(StringBuilder& out, std::string_view& input, const char* from, const char* to) {
    const iconv_t descriptor = descriptor_for(from, to);
    if (!descriptor) return Conversion::Unsupported;
    char* next = const_cast<char*>(input.data());
    size_t left = input.size();
    const auto step = [&](char** source) {
        size_t room = left + left / 2 + 32;
        char* target = out.extend(room);
        const int error = iconv(descriptor, source, &left, &target, &room) == static_cast<size_t>(-1) ? errno : 0;
        out.truncate(out.size() - room);
        return error;
    };
    int error;
    do error = step(&next);
    while (error == E2BIG);
    input = {next, left};
    left = 0;
    step(nullptr); // Returns to the initial shift state.
    return error == 0 ? Conversion::Complete : error == EINVAL ? Conversion::Incomplete : Conversion::Illegal;
}

Rc<String> convert_charset(std::string_view input, const char* from, const char* to) {
    StringBuilder out;
    return convert_charset(out, input, from, to) == Conversion::Complete ? out.finish() : nullptr;
}

} // namespace zou
