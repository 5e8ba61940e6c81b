// The variables of query strings, forms and cookies.
#pragma once

#include "value/array.h"

#include <string>

namespace zou {

class FormData {
public:
    /// Warnings start with `origin`.
    FormData(int64_t most_variables, std::string_view origin) : most_variables_(most_variables), origin_(origin) {}

    void read_query(std::string_view text, std::string_view separators);
    void read_cookies(std::string_view text);
    /// Counts a variable. False if it is one too many, and then warns once.
    bool has_room();
    /// Sets "a[b][]" and its kin. Dots and spaces in the first name become underscores.
    void set(std::string name, Owned value, bool replaces = true);

    ArrayRc variables;

private:
    int64_t most_variables_, count_ = 0;
    std::string_view origin_;
};

} // namespace zou
