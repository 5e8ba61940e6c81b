// Running code from an archive.
#pragma once

#include "runtime/builtin.h"

namespace zou::phar {

/// The folder of the first file that a request includes from an archive is what "." means in archives.
void note_inclusion(std::string_view name);

// Static methods of Phar.
void intercept_file_functions();
bool load_phar(Path filename, String* alias);
bool map_phar(String* alias, int64_t offset);
Rc<String> running(bool as_url);
void mount(Path inside, Path outside);
void choose_server_variables(Array* names);
void serve_web(String* alias, String* index, String* not_found, Array* types, const Callable& rewrite);

} // namespace zou::phar
