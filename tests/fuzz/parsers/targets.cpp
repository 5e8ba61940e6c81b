// libFuzzer's way into the parsers: `fuzzer --target=NAME [its own options]`. Each input gets a request of its own, and
// is only parsed or compiled, never run.
#include "base/block_cache.h"
#include "bytecode/verifier.h"
#include "compiler/compiler.h"
#include "ext/phar/archive.h"
#include "ext/standard/request_body.h"
#include "inspect/optimizing.h"
#include "runtime/exchange.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "vm/request.h"

#include <algorithm>
#include <array>
#include <sys/mman.h>

namespace zou {

namespace {

class Input {
public:
    explicit Input(std::string_view bytes) : bytes_(bytes) {}

    bool is_used_up() const { return bytes_.empty(); }
    int64_t byte() {
        const std::string_view first = take(1);
        return first.empty() ? 0 : static_cast<unsigned char>(first[0]);
    }
    std::string_view line() {
        const std::string_view text = take(bytes_.find('\n'));
        take(1);
        return text;
    }
    std::string_view rest() { return take(bytes_.size()); }

private:
    std::string_view take(size_t size) {
        const std::string_view taken = bytes_.substr(0, size);
        bytes_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view bytes_;
};

void require(bool holds, std::string_view complaint) {
    if (holds) return;
    fmt::print(stderr, "{}\n", complaint);
    std::abort();
}

/// Calls a built-in. Null if it throws, which is a right answer to bad input.
template <class... A> Owned attempt(std::string_view name, const A&... arguments) {
    Function* function = find_builtin_function(name);
    require(function, name);
    try {
        return call(Callable{function}, arguments...);
    } catch (const Unwind&) {
        if (is_exit_signal(request.exception)) throw;
        release(std::exchange(request.exception, nullptr));
        return Value::null();
    }
}

void fuzz_source(Input input) {
    const CompileResult result = compile(input.rest(), "input.php", {.skips_shebang = true});
    if (result.failure) return;
    for (const inspect::NamedFunction& function : inspect::functions_of(*result.unit)) {
        const Body body = Body::of(*function.def);
        const std::optional<std::string> fault = find_fault(body);
        require(!fault, fault.value_or(""));
        optimizer::optimize(body, inspect::configured_level()); // With assertions, it verifies each pass.
    }
}

void fuzz_unserialize(Input input) { attempt("serialize", attempt("unserialize", String::make(input.rest()))); }

void fuzz_json(Input input) {
    const int64_t bits = input.byte();
    // The options of decoding are the lowest two bits, and the two about bad UTF-8.
    const int64_t options = (bits & 3) | (bits & 12) << 18, depth = bits & 16 ? 3 : 512;
    const Rc<String> text = String::make(input.rest());
    attempt("json_validate", text, depth);
    attempt("json_encode", attempt("json_decode", text, Value::null(), depth, options), bits << 3);
}

void fuzz_ini(Input input) {
    const int64_t bits = input.byte();
    attempt("parse_ini_string", String::make(input.rest()), (bits & 4) != 0, bits & 3);
}

void fuzz_date(Input input) {
    const Rc<String> text = String::make(input.line()), format = String::make(input.rest());
    constexpr int64_t now = 1'700'000'000;
    if (format->size()) {
        attempt("date_parse_from_format", format, text);
        attempt("date_format", attempt("date_create_from_format", format, text), format);
        return;
    }
    attempt("date_parse", text);
    attempt("strtotime", text, now);
    attempt("timezone_open", text);
    const Owned moment = attempt("date_create", text), start = attempt("date_create", String::make("2024-02-29 UTC"));
    attempt("date_format", moment, String::make("c l z o-W T"));
    attempt("date_diff", start, moment);
    attempt("date_add", start, attempt("date_interval_create_from_date_string", text));
}

/// ISO 8601's durations and periods, which only constructors read.
void fuzz_interval(Input input) {
    const Rc<String> text = String::make(input.rest());
    Class* klass = text->view().starts_with('R') ? builtin_class<"DatePeriod">() : builtin_class<"DateInterval">();
    const Rc<Object> object = instantiate(klass);
    call_method(object, klass->magic.constructor, text);
}

void fuzz_format(Input input) {
    const int64_t kind = input.byte() % 7;
    const Rc<String> format = String::make(input.line()), text = String::make(input.rest());
    const Value values[] = {int64_t{7}, text, -1234.5678, int64_t{-3}, 1e300, INT64_MIN, text, int64_t{20}};
    const auto pack = [&](size_t count) {
        ArrayRc arguments = ArrayRc::list_of(std::array{Value(format)});
        for (const Value value : std::span(values).first(count)) arguments.append(value);
        attempt("call_user_func_array", "pack"_s, arguments);
    };
    switch (kind) {
    case 0: attempt("vsprintf", format, ArrayRc::list_of(values)); break;
    case 1: attempt("sscanf", text, format); break;
    case 2: pack(text->size() % std::size(values)); break;
    case 3: attempt("unpack", format, text); break;
    case 4: attempt("date", format, attempt("intval", text)); break;
    case 5: attempt("strftime", format, attempt("intval", text)); break;
    default: attempt("date_interval_format", attempt("date_interval_create_from_date_string", text), format);
    }
}

void fuzz_query(Input input) {
    const std::string_view text = input.rest();
    FormData(1000, "").read_query(text, "&;");
    FormData(1000, "").read_cookies(text);
    attempt("parse_url", String::make(text));
}

/// A client that sends its body in pieces of one size.
class Upload final : public Exchange {
public:
    Upload(std::string_view body, size_t piece_size) : body_(body), piece_size_(piece_size) { web_exchange = this; }
    ~Upload() { web_exchange = nullptr; }

    size_t read_body(std::span<char> into) override {
        const size_t count = body_.copy(into.data(), std::min(into.size(), piece_size_));
        body_.remove_prefix(count);
        return count;
    }
    Pairs request_headers() const override { return {}; }
    void fix_head() override {}
    void write(std::string_view) override {}
    void flush() override {}
    void finish() override {}
    void log(std::string_view) override {}

private:
    std::string_view body_;
    size_t piece_size_;
};

void fuzz_multipart(Input input) {
    const size_t piece_size = input.byte() + 1;
    const std::string_view type = input.line();
    const Upload client(input.rest(), piece_size);
    parse_multipart_body(type, {}, "", [](std::string_view) {});
}

void fuzz_phar(Input input) {
    phar::Archive archive{.path = "/nowhere/input.phar", .is_data = true};
    try {
        archive.read(phar::Bytes::of(std::string(input.rest())));
        archive.children("");
        for (const auto& [name, entry] : archive.entries) archive.content(name);
    } catch (const phar::Failure&) {
        // A right answer to bad input.
    }
}

/// The input says how to damage a cache between its uses. It may then forget blocks, but must give no wrong one.
void fuzz_cache(Input input) {
    constexpr std::string_view blocks[] = {"a", "second", "the third block", "a fourth block, which is the longest"};
    constexpr uint64_t capacity = 256;
    const int file = memfd_create("cache", MFD_CLOEXEC);
    BlockCache cache(Descriptor(file), capacity);
    for (int step = 0; step < 32 && !input.is_used_up(); ++step) {
        const uint64_t action = input.byte(), number = action / 4 % std::size(blocks);
        const BlockCache::Key key{0x9e37'79b9'7f4a'7c15 * (number + 1), number};
        const std::span<const std::byte> block = std::as_bytes(std::span(blocks[number]));
        if (action % 4 == 0) {
            cache.add(key, block);
        } else if (action % 4 == 1) {
            const std::span<const std::byte> found = cache.find(key);
            require(found.empty() || std::ranges::equal(found, block), "a wrong block");
        } else if (action % 4 == 2) {
            const auto byte = static_cast<char>(input.byte());
            require(pwrite(file, &byte, 1, input.byte()) == 1, "no room for damage");
        } else {
            require(ftruncate(file, input.byte()) == 0, "no room for damage");
        }
    }
}

struct Target {
    std::string_view name;
    void (*run)(Input);
};

constexpr Target targets[] = {
    {"cache", fuzz_cache},       {"date", fuzz_date},     {"format", fuzz_format},           {"ini", fuzz_ini},
    {"interval", fuzz_interval}, {"json", fuzz_json},     {"multipart", fuzz_multipart},     {"phar", fuzz_phar},
    {"query", fuzz_query},       {"source", fuzz_source}, {"unserialize", fuzz_unserialize},
};
const Target* chosen = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
    for (const Target& target : targets)
        if (*count > 1 && (*words)[1] == fmt::format("--target={}", target.name)) chosen = &target;
    require(chosen, "The first argument must be --target=NAME");
    configure_setting("display_errors", "0");
    configure_setting("log_errors", "0");
    configure_setting("memory_limit", "16M");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
    run_request([&] { chosen->run(Input({reinterpret_cast<const char*>(bytes), size})); });
    return 0;
}

} // namespace zou
