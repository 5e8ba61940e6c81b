// The key under which a case-insensitive name is kept.
#pragma once

#include "base/ascii.h"

namespace zou {

/// A name in lower case. One of ordinary length needs no allocation.
class LowerName {
public:
    explicit LowerName(std::string_view name) {
        if (name.size() > sizeof short_name_) [[unlikely]]
            long_name_.resize(name.size());
        char* bytes = name.size() > sizeof short_name_ ? long_name_.data() : short_name_;
        for (size_t i = 0; i < name.size(); ++i) bytes[i] = to_lower(name[i]);
        view_ = {bytes, name.size()};
    }
    LowerName(const LowerName&) = delete;
    LowerName& operator=(const LowerName&) = delete;

    std::string_view view() const { return view_; }
    operator std::string_view() const { return view_; }

private:
    std::string_view view_;
    std::string long_name_;
    char short_name_[160];
};

} // namespace zou
