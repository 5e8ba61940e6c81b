#include "sapi/superglobals.h"

#include "ext/filter/functions.h"
#include "runtime/executor.h"
#include "runtime/settings.h"
#include "vm/variable_table.h"

#include <sys/time.h>
#include <unistd.h>

namespace zou::sapi {

namespace {

void set_on_demand(String* name, Owned value) {
    if (!setting_flag("auto_globals_jit")) return set_global(name, std::move(value));
    global_variable_table().add_dormant(name, std::move(value));
}

} // namespace

void set_global(String* name, Owned value) { replace(global_variables().cell(name), std::move(value)); }

ArrayRc environment_variables() {
    ArrayRc variables;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        if (const size_t equals = text.find('='); equals != text.npos && equals > 0)
            variables.set(String::make(text.substr(0, equals)), String::make(text.substr(equals + 1)));
    }
    return variables;
}

std::pair<int64_t, double> time_of_request() {
    timeval now;
    gettimeofday(&now, nullptr);
    return {now.tv_sec, static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_usec) / 1e6};
}

void set_input_variables(const InputVariables& input) {
    const bool imports_environment = setting_text("variables_order").find_first_of("Ee") != std::string_view::npos;
    const ArrayRc environment = imports_environment ? environment_variables() : ArrayRc();
    set_global("_GET"_s, input.query.get());
    set_global("_POST"_s, input.form.get());
    set_global("_COOKIE"_s, input.cookies.get());
    set_global("_FILES"_s, input.files.get());
    set_global("_SERVER"_s, input.server.get());
    set_on_demand("_ENV"_s, environment.get());
    set_on_demand("_REQUEST"_s, input.combined.get());
    using enum filter::Source;
    for (const auto& [source, variables] : {std::pair{Get, &input.query},
                                            {Post, &input.form},
                                            {Cookie, &input.cookies},
                                            {Server, &input.server},
                                            {Environment, &environment}})
        if (!(*variables)->is_empty()) filter::remember_input(source, *variables);
}

void set_superglobals(std::string_view script_name, std::string_view script_path, std::span<char* const> arguments) {
    ArrayRc argv;
    argv.append(String::make(script_name));
    for (const char* argument : arguments) argv.append(String::make(argument));

    ArrayRc server = environment_variables();
    for (String* key : {"PHP_SELF"_s, "SCRIPT_NAME"_s}) server.set(key, String::make(script_name));
    for (String* key : {"SCRIPT_FILENAME"_s, "PATH_TRANSLATED"_s}) server.set(key, String::make(script_path));
    server.set("DOCUMENT_ROOT"_s, String::empty());
    const auto [seconds, exactly] = time_of_request();
    server.set("REQUEST_TIME"_s, seconds);
    server.set("REQUEST_TIME_FLOAT"_s, exactly);
    server.set("argv"_s, argv.get());
    server.set("argc"_s, argv->size());

    set_global("argv"_s, argv.get());
    set_global("argc"_s, argv->size());
    set_input_variables({.server = server});
}

} // namespace zou::sapi
