#include "sapi/reports.h"

#include "base/ascii.h"
#include "ext/standard/information.h"
#include "ext/tokenizer/highlighting.h"
#include "runtime/conversions.h"
#include "runtime/exceptions.h"
#include "runtime/executor.h"
#include "runtime/output.h"
#include "runtime/symbols.h"
#include "sapi/script.h"
#include "sapi/superglobals.h"
#include "vm/request.h"

namespace zou::sapi {

int show_information(const CommandLine& line) {
    return run_request([&] {
        set_superglobals("", "", line.arguments);
        print_information(INFO_ALL & ~INFO_CREDITS);
    });
}

int show_extension(std::string_view name) {
    return run_request([&] {
        if (name == "main") return print_settings_of("Core");
        for (const std::string_view extension : extension_names())
            if (equals_ignoring_case(extension, name)) return print_extension_information(extension);
        write_output(fmt::format("Extension '{}' not present.\n", name));
        request.exit_status = 1;
    });
}

int show_reflection(const CommandLine& line) {
    const bool is_method = line.reflector == "ReflectionFunction" && line.subject.find("::") != std::string_view::npos;
    return run_request([&] {
        const Rc<String> name = String::make(line.subject);
        try {
            const Rc<Object> reflector = instantiate(builtin_class(is_method ? "ReflectionMethod" : line.reflector));
            Function* constructor = reflector->klass->magic.constructor;
            if (const size_t colons = line.subject.find("::"); is_method) {
                call_method(reflector, constructor, String::make(line.subject.substr(0, colons)),
                            String::make(line.subject.substr(colons + 2)));
            } else {
                call_method(reflector, constructor, name);
            }
            write_output(fmt::format("{}\n", to_string(reflector.get())->view()));
        } catch (Unwind) {
            if (is_exit_signal(request.exception)) throw;
            const auto exception = Rc<Object>::adopt(std::exchange(request.exception, nullptr));
            write_output(fmt::format("Exception: {}\n", to_string(slot_of(exception, ExceptionSlot::Message))->view()));
            request.exit_status = 1;
        }
    });
}

int show_source(const CommandLine& line) {
    const std::optional<std::string> source = read_script(line.script);
    if (!source) return 1;
    const auto transform = line.action == CommandLine::Action::Highlight ? highlighted_source : stripped_source;
    return run_request([&] { write_output(transform(*source, true)->view()); });
}

} // namespace zou::sapi
