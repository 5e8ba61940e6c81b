#include "ext/sodium/library.h"

#include "ext/standard/text.h"
#include "runtime/exceptions.h"

namespace zou::sodium {

namespace {

constexpr BuiltinClass classes[] = {BuiltinClass("class SodiumException extends Exception")};
ZOU_BUILTINS("sodium", .classes = classes, .constants = constants);

} // namespace

void fail(std::string_view message) {
    Rc<Object> exception = make_exception(builtin_class<"SodiumException">(), message);
    // The arguments of the callers may be secrets too.
    ArrayRc trace;
    for (const auto entry : *trace_of(exception).as_array()) {
        ArrayRc frame = entry.value.as_array();
        if (frame->contains("args"_s)) frame.set("args"_s, ArrayRc());
        trace.append(std::move(frame));
    }
    replace(slot_of(exception, ExceptionSlot::Trace), std::move(trace));
    throw_object(std::move(exception));
}

void refuse(uint32_t number, std::string_view reason) { fail(fmt::format("{} {}", describe_argument(number), reason)); }

void expect(uint32_t number, Bytes bytes, Size size) {
    if (bytes.size() != size.bytes) refuse(number, fmt::format("must be SODIUM_CRYPTO_{} bytes long", size.name));
    start();
}

void expect_positive(uint32_t number, int64_t value) {
    if (value <= 0) refuse(number, "must be greater than 0");
}

void start() {
    static constinit bool has_started = false;
    if (!has_started && !(has_started = sodium_init() >= 0)) fail("internal error");
}

Rc<String> room_for(size_t size) { return start(), allocate_checked(size); }

} // namespace zou::sodium
