#include "runtime/class.h"

#include "runtime/lower_name.h"

namespace zou {

std::string_view Class::kind_name(bool capitalized) const {
    constexpr std::string_view names[][2] = {
        {"class", "Class"}, {"interface", "Interface"}, {"trait", "Trait"}, {"enum", "Enum"}};
    return names[static_cast<size_t>(kind)][capitalized];
}

Function* Class::find_method(std::string_view method_name) const { return methods.find(LowerName(method_name)); }

Function* Class::find_method(const String* method_name) const {
    struct Line {
        LowPointer<const Class> klass;
        LowPointer<Function> method;
    };
    // A name that is spelled as it was declared needs no folding of case and no new hash.
    constexpr uint32_t line_count = 1024;
    static constinit Line recent[line_count]{};
    Line& line = recent[(method_name->hash() + reinterpret_cast<uintptr_t>(this) / 8) % line_count];
    if (line.klass == this && line.method->name->equals(method_name)) return line.method;
    Function* method = find_method(method_name->view());
    if (method) line = {this, method};
    return method;
}

} // namespace zou
