// ReflectionExtension.
#include "ext/core/extensions.h"
#include "ext/reflection/descriptions.h"
#include "ext/standard/information.h"
#include "runtime/builtin_registry.h"
#include "runtime/settings.h"

namespace zou::reflection {

namespace {

struct Self {
    Required<String> name;
};

void construct(Self& self, std::string_view name) {
    for (const BuiltinTables& tables : builtin_tables()) {
        if (!equals_ignoring_case(tables.extension, name)) continue;
        self.name = intern(tables.extension);
        return set_names(Object::of_native(self), self.name);
    }
    fail("Extension \"{}\" does not exist", name);
}

template <class T> void for_each_declared(const Self& self, std::span<const T> BuiltinTables::* list, auto visit) {
    for (const BuiltinTables& tables : builtin_tables())
        if (tables.extension == self.name->view())
            for (const T& declaration : tables.*list) visit(declaration);
}

void for_each_function(const Self& self, FunctionRef<void(Function*)> visit) {
    for_each_declared(self, &BuiltinTables::functions, [&](const BuiltinFunction& declaration) {
        if (Function* function = find_function(declaration.name())) visit(function);
    });
}

void for_each_class(const Self& self, FunctionRef<void(Class*)> visit) {
    for_each_declared(self, &BuiltinTables::classes,
                      [&](const BuiltinClass& declaration) { visit(builtin_class(declaration.name())); });
}

String* get_name(Self& self) { return self.name; }
Value get_version(Self&) { return find_constant("PHP_VERSION")->value; }
ArrayRc get_dependencies(Self&) { return {}; } // Every extension is part of the one executable.
void print_info(Self& self) { print_extension_information(self.name->view()); }
bool is_persistent(Self&) { return true; }
bool is_temporary(Self&) { return false; }

ArrayRc get_functions(Self& self) {
    ArrayRc functions;
    for_each_function(self, [&](Function* function) { functions.set(function->name, reflect_function({function})); });
    return functions;
}

ArrayRc get_constants(Self& self) {
    ArrayRc constants;
    for_each_declared(self, &BuiltinTables::constants,
                      [&](const BuiltinConstant& constant) { constants.set(intern(constant.name), constant.value()); });
    return constants;
}

ArrayRc get_settings(Self& self) {
    ArrayRc entries;
    for_each_setting([&](const SettingState& setting) {
        if (setting.extension == self.name->view())
            entries.set(intern(setting.name), setting.value ? Owned(String::make(*setting.value)) : Owned());
    });
    return entries;
}

ArrayRc get_classes(Self& self) {
    ArrayRc classes;
    for_each_class(self, [&](Class* klass) { classes.set(klass->name, reflect_class(klass)); });
    return classes;
}

ArrayRc get_class_names(Self& self) {
    ArrayRc names;
    for_each_class(self, [&](Class* klass) { names.append(klass->name); });
    return names;
}

int64_t number_of(const Self& self) {
    for (const ArrayRc names = loaded_extensions(); const auto [number, name] : *names)
        if (name.as_string() == self.name) return number.as_int();
    return 0;
}

std::string describe_setting(const SettingState& setting) {
    constexpr int all_access = 7;
    constexpr const char* places[] = {"USER", "PERDIR", "SYSTEM"};
    std::string access = setting.access == all_access ? "ALL" : "";
    for (int i = 0; i < 3 && setting.access != all_access; ++i)
        if (setting.access & (1 << i)) access.append(access.empty() ? "" : ",").append(places[i]);
    std::string text =
        fmt::format("    Entry [ {} <{}> ]\n      Current = '{}'\n", setting.name, access, setting.value.value_or(""));
    if (setting.value != setting.initial_value)
        text += fmt::format("      Default = '{}'\n", setting.initial_value.value_or(""));
    return text + "    }\n";
}

Rc<String> as_string(Self& self) {
    std::string entries, constants, functions, classes;
    for_each_setting([&](const SettingState& setting) {
        if (setting.extension == self.name->view()) entries += describe_setting(setting);
    });
    for_each_declared(self, &BuiltinTables::constants, [&](const BuiltinConstant& constant) {
        constants += "    " + describe_global_constant(*find_constant(constant.name));
    });
    for_each_function(self, [&](Function* function) { functions += describe_function({function}, "    "); });
    for_each_class(self, [&](Class* klass) { classes += '\n' + describe_class(klass, nullptr, "    "); });
    std::string text = fmt::format("Extension [ <persistent> extension #{} {} version {} ] {{\n", number_of(self),
                                   self.name->view(), get_version(self).as_string()->view());
    if (!entries.empty()) text += fmt::format("\n  - INI {{\n{}  }}\n", entries);
    if (!constants.empty())
        text += fmt::format("\n  - Constants [{}] {{\n{}  }}\n", get_constants(self)->size(), constants);
    if (!functions.empty()) text += fmt::format("\n  - Functions {{\n{}  }}\n", functions);
    if (!classes.empty()) text += fmt::format("\n  - Classes [{}] {{{}  }}\n", get_class_names(self)->size(), classes);
    return String::make(text + "}\n");
}

constexpr BuiltinFunction methods[] = {
    clone_method,
    method<construct>("__construct(string $name)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<get_version>("getVersion(): tentative ?string"),
    method<get_functions>("getFunctions(): tentative array"),
    method<get_constants>("getConstants(): tentative array"),
    method<get_settings>("getINIEntries(): tentative array"),
    method<get_classes>("getClasses(): tentative array"),
    method<get_class_names>("getClassNames(): tentative array"),
    method<get_dependencies>("getDependencies(): tentative array"),
    method<print_info>("info(): tentative void"),
    method<is_persistent>("isPersistent(): tentative bool"),
    method<is_temporary>("isTemporary(): tentative bool"),
};
constexpr BuiltinClass classes[] = {reflector_class<Self>("class ReflectionExtension implements Stringable, Reflector")
                                        .with(methods)
                                        .with(name_property)};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_extension(std::string_view name) {
    if (name.empty()) return nullptr;
    Rc<Object> reflector = instantiate(builtin_class<"ReflectionExtension">());
    construct(reflector->native<Self>(), name);
    return reflector;
}

} // namespace zou::reflection
