#include "runtime/class.h"

#include "runtime/lower_name.h"

namespace zou {

std::string_view Class::kind_name(bool capitalized) const {
    constexpr std::string_view names[][2] = {
        {"class", "Class"}, {"interface", "Interface"}, {"trait", "Trait"}, {"enum", "Enum"}};
    return names[static_cast<size_t>(kind)][capitalized];
}

Function* Class::find_method(std::string_view method_name) const { return methods.find(LowerName(method_name)); }

} // namespace zou
