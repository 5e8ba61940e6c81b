// What `ps` shows of the process.
#pragma once

#include <span>

namespace zou::sapi {

/// A copy of the arguments of `main`, whose own memory a title overwrites.
std::span<char* const> copy_arguments(int count, char** words);

void show_title(const char* text);
/// Leaves only the name of the command.
void hide_arguments();

} // namespace zou::sapi
