#include "sapi/superglobals.h"

#include "ext/filter/functions.h"
#include "runtime/executor.h"
#include "runtime/settings.h"
#include "vm/variable_table.h"

#include <sys/time.h>
#include <unistd.h>

namespace zou::sapi {

namespace {

ArrayRc environment() {
    ArrayRc variables;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        if (const size_t equals = text.find('='); equals != text.npos && equals > 0)
            variables.set(String::make(text.substr(0, equals)), String::make(text.substr(equals + 1)));
    }
    return variables;
}

void set_on_demand(String* name, Owned value) {
    if (!setting_flag("auto_globals_jit")) return set_global(name, std::move(value));
    global_variable_table().add_dormant(name, std::move(value));
}

} // namespace

void set_global(String* name, Owned value) { replace(global_variables().cell(name), std::move(value)); }

void set_superglobals(std::string_view script_name, std::string_view script_path, std::span<char* const> arguments) {
    ArrayRc argv;
    argv.append(String::make(script_name));
    for (const char* argument : arguments) argv.append(String::make(argument));

    const ArrayRc variables = environment();
    ArrayRc server = variables;
    for (String* key : {"PHP_SELF"_s, "SCRIPT_NAME"_s}) server.set(key, String::make(script_name));
    for (String* key : {"SCRIPT_FILENAME"_s, "PATH_TRANSLATED"_s}) server.set(key, String::make(script_path));
    server.set("DOCUMENT_ROOT"_s, String::empty());
    timeval now;
    gettimeofday(&now, nullptr);
    server.set("REQUEST_TIME"_s, now.tv_sec);
    server.set("REQUEST_TIME_FLOAT"_s, static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_usec) / 1e6);
    server.set("argv"_s, argv.get());
    server.set("argc"_s, argv->size());

    set_global("argv"_s, argv.get());
    set_global("argc"_s, argv->size());
    for (String* name : {"_GET"_s, "_POST"_s, "_COOKIE"_s, "_FILES"_s}) set_global(name, Array::empty());
    const bool imports_environment = setting_text("variables_order").find_first_of("Ee") != std::string_view::npos;
    set_global("_SERVER"_s, server.get());
    set_on_demand("_ENV"_s, imports_environment ? variables.get() : Array::empty());
    set_on_demand("_REQUEST"_s, Array::empty());
    filter::remember_input(filter::Source::Server, server);
    if (imports_environment) filter::remember_input(filter::Source::Environment, variables);
}

} // namespace zou::sapi
