// `getopt`.
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <map>
#include <vector>

namespace zou {

namespace {

/// By the number of colons after its name.
enum Takes : size_t { NoValue, RequiredValue, OptionalValue };

struct OptionReader {
    std::map<std::string, Takes, std::less<>> short_options, long_options;
    std::vector<Rc<String>> words;
    size_t next = 1;
    ArrayRc found;

    /// An option that is repeated gets a list.
    void record(std::string_view name, Takes takes, std::optional<std::string_view> attached) {
        if (takes == RequiredValue && !attached) {
            if (next == words.size()) return;
            attached = words[next++]->view();
        }
        const Owned value = takes != NoValue && attached ? Owned(String::make(*attached)) : false;
        Value& cell = found.cell(String::make(name));
        if (cell.is_null()) return replace(cell, value);
        if (!cell.is_array()) replace(cell, to_array_of_one(cell));
        ArrayRc::in(cell).append(value);
    }

    void read_long(std::string_view word) {
        const size_t equals = word.find('=');
        const auto option = long_options.find(word.substr(0, equals));
        const bool has_value = equals != not_found && equals + 1 < word.size();
        if (option != long_options.end())
            record(option->first, option->second, has_value ? std::optional(word.substr(equals + 1)) : std::nullopt);
    }

    void read_short(std::string_view letters) {
        while (!letters.empty()) {
            const auto option = short_options.find(letters.substr(0, 1));
            letters.remove_prefix(1);
            if (option == short_options.end()) continue;
            record(option->first, option->second,
                   letters.empty() ? std::nullopt : std::optional(letters.substr(letters[0] == '=')));
            if (option->second != NoValue) return;
        }
    }

    void read_all() {
        while (next < words.size() && words[next]->size() > 1 && words[next]->view().starts_with('-')) {
            const std::string_view word = words[next++]->view();
            if (word == "--") return;
            if (word[1] == '-') read_long(word.substr(2));
            if (word[1] != '-') read_short(word.substr(1));
        }
    }
};

Value script_arguments() {
    const Value* server = global_variables().find("_SERVER"_s);
    if (server && server->deref().is_array() && server->deref().as_array()->contains("argv"_s))
        return server->deref().as_array()->get("argv"_s);
    const Value* global = global_variables().find("argv"_s);
    return global ? global->deref() : Value();
}

Owned read_options(std::string_view letters, Array* long_names, ByReference rest_index) {
    rest_index.assign(1);
    const Owned arguments = script_arguments();
    if (!arguments.is_array()) return false;
    OptionReader reader;
    for (const auto entry : *arguments.as_array()) reader.words.push_back(to_string(entry.value));
    for (size_t colons; !letters.empty() && is_alnum(letters[0]); letters.remove_prefix(1 + colons)) {
        colons = ByteSet(":").span(letters.substr(1, 2));
        reader.short_options.emplace(letters.substr(0, 1), Takes{colons});
    }
    for (const auto entry : *long_names) {
        const Rc<String> name = to_string(entry.value);
        const size_t colons = name->view().ends_with("::") ? 2 : name->view().ends_with(':');
        reader.long_options.emplace(name->view().substr(0, name->size() - colons), Takes{colons});
    }
    reader.read_all();
    rest_index.assign(reader.next);
    return reader.found;
}

constexpr BuiltinFunction functions[] = {
    function<read_options>("getopt(string $short_options, array $long_options = [], &$rest_index = null): array|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
