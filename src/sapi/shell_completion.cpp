#include "sapi/shell_completion.h"

#include "base/ascii.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/executor.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"

namespace zou::sapi {

std::vector<std::string> completions_of(std::string_view word) {
    std::vector<std::string> found;
    const auto offer = [&](std::string_view prefix, std::string_view name, std::string_view suffix = "") {
        const std::string text = fmt::format("{}{}{}", prefix, name, suffix);
        if (equals_ignoring_case(std::string_view(text).substr(0, word.size()), word)) found.push_back(text);
    };
    if (word.starts_with('$')) {
        for (const ArrayRc variables = global_variables().to_array(); const auto entry : *variables)
            offer("$", to_string(entry.key.to_value())->view());
    } else if (word.starts_with('#')) {
        for_each_setting([&](const SettingState& setting) { offer("#", setting.name, "="); });
    } else if (const size_t colons = word.find("::"); colons != word.npos) {
        const Class* klass = find_class(word.substr(0, colons));
        if (!klass) return found;
        const std::string_view prefix = word.substr(0, colons + 2);
        for (const Function* method : klass->methods) offer(prefix, method->name->view(), "(");
        for (const ClassConstant* constant : klass->constants) offer(prefix, constant->name->view());
    } else {
        for (const BuiltinTables& tables : builtin_tables()) {
            for (const BuiltinFunction& function : tables.functions) offer("", function.name(), "(");
            for (const BuiltinClass& klass : tables.classes) offer("", klass.name());
            for (const BuiltinConstant& constant : tables.constants) offer("", constant.name);
        }
        for_each_user_function([&](Function* function) { offer("", function->name->view(), "("); });
        for_each_user_class([&](String* name, Class*) { offer("", name->view()); });
        for_each_user_constant([&](const Constant& constant) { offer("", constant.name->view()); });
    }
    return found;
}

} // namespace zou::sapi
