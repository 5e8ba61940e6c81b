#include "sapi/process_title.h"

#include "runtime/builtin.h"

#include <cstring>
#include <unistd.h>

namespace zou::sapi {

namespace {

constinit std::span<char*> original_words;
constinit char** copied_words = nullptr;
constinit std::string* title = nullptr;

/// The memory that `ps` reads: that of the arguments, and of the environment that follows them, which moves out.
std::span<char> claim_title_area() {
    char* end = original_words.back() + std::strlen(original_words.back()) + 1;
    for (char** entry = environ; entry && *entry; ++entry) {
        if (*entry != end) continue;
        end += std::strlen(*entry) + 1;
        *entry = strdup(*entry);
    }
    return {original_words.front(), end};
}

void show(const char* text) {
    static const std::span<char> area = claim_title_area();
    std::strncpy(area.data(), text, area.size() - 1);
}

bool set_title(String* text) {
    if (!title) title = new std::string;
    *title = text->data();
    show(title->c_str());
    return true;
}

Rc<String> get_title() { return String::make(title ? *title : ""); }

constexpr BuiltinFunction functions[] = {
    function<set_title>("cli_set_process_title(string $title): bool"),
    function<get_title>("cli_get_process_title(): ?string"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

std::span<char* const> copy_arguments(int count, char** words) {
    original_words = {words, static_cast<size_t>(count)};
    copied_words = new char*[original_words.size() + 1]();
    for (int i = 0; i < count; ++i) copied_words[i] = strdup(words[i]);
    return {copied_words, original_words.size()};
}

void show_title(const char* text) { show(text); }
void hide_arguments() { show(copied_words[0]); }

} // namespace zou::sapi
