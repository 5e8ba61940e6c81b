// What a URL means in the folder that the development server shows.
#pragma once

#include <string>

namespace zou::sapi {

struct Document {
    std::string name;      ///< From the root, or the whole path of the URL if nothing was found.
    std::string file;      ///< Empty if nothing was found.
    std::string path_info; ///< What follows the name in the URL.

    bool is_script() const;
};

/// The file itself, or else the index of the deepest folder that exists. No path leads above the root.
Document find_document(const std::string& root, std::string_view encoded_path);
/// By the system's table of extensions; empty if that does not know it.
std::string media_type_of(std::string_view file);

} // namespace zou::sapi
