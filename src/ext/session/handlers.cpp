// Storage through the program's callbacks, and the classes that they may come from.
#include "base/scope_exit.h"
#include "ext/session/session.h"
#include "runtime/conversions.h"

namespace zou::session {

namespace {

class UserStorage final : public Storage {
public:
    explicit UserStorage(Handlers handlers) : handlers_(std::move(handlers)) {}

    bool open(String* path, String* name) override { return to_status(ask(Open, path, name)); }
    bool close() override { return to_status(ask(Close)); }
    bool write(String* id, String* data) override { return to_status(ask(Write, id, data)); }
    bool touch(String* id, String* data) override { return to_status(ask(handlers_[Touch] ? Touch : Write, id, data)); }
    bool destroy(String* id) override { return to_status(ask(Destroy, id)); }

    Rc<String> read(String* id) override {
        const Owned data = ask(Read, id);
        return data.is_string() ? data.as_string() : nullptr;
    }

    std::optional<int64_t> collect(int64_t lifetime) override {
        const Owned count = ask(Collect, lifetime);
        return count.is_true() || (count.is_int() && count.as_int() >= 0) ? std::optional(to_int(count)) : std::nullopt;
    }

    Rc<String> create_id() override {
        if (!handlers_[CreateId]) return random_id();
        const Owned id = ask(CreateId);
        if (!id.is_string()) throw_error("Session id must be a string");
        return id.as_string();
    }

    bool has(String* id) override { return !can_validate() || to_status(ask(Validate, id)); }
    bool can_validate() const override { return static_cast<bool>(handlers_[Validate]); }
    bool is_busy() const override { return is_busy_; }

private:
    enum Role : uint8_t { Open, Close, Read, Write, Destroy, Collect, CreateId, Validate, Touch };

    template <class... A> Owned ask(Role role, const A&... arguments) {
        if (is_busy_) return function_warning("Cannot call session save handler in a recursive manner"), false;
        is_busy_ = true;
        const ScopeExit done([this] { is_busy_ = false; });
        return call(handlers_[role], arguments...);
    }

    static bool to_status(Value result) {
        if (result.is_bool()) return result.as_bool();
        const std::string problem =
            fmt::format("Session callback must have a return value of type bool, {} returned", value_name(result));
        if (!result.is_int() || (result.as_int() != 0 && result.as_int() != -1)) throw_type_error("{}", problem);
        function_deprecated("{}", problem);
        return result.as_int() == 0;
    }

    Handlers handlers_;
    bool is_busy_ = false;
};

/// What SessionHandler gives a subclass access to.
struct Inherited {
    std::unique_ptr<Storage> files = make_file_storage();
    bool is_open = false;
};
constexpr RequestLocal<Inherited> inherited;

void require_session() {
    if (!current->is_active) throw_error("Session is not active");
    if (!current->user_storage) throw_error("Cannot call default session handler");
}

/// Null after a warning.
Storage* open_files() {
    require_session();
    return inherited->is_open ? inherited->files.get()
                              : (function_warning("Parent session handler is not open"), nullptr);
}

bool open(Object*, String* path, String* name) {
    return require_session(), inherited->is_open = inherited->files->open(path, name);
}
bool close(Object*) { return open_files() && (inherited->is_open = false, inherited->files->close()); }
Rc<String> read(Object*, String* id) { return open_files() ? inherited->files->read(id) : nullptr; }
bool write(Object*, String* id, String* data) { return open_files() && inherited->files->write(id, data); }
bool destroy(Object*, String* id) { return open_files() && inherited->files->destroy(id); }
std::optional<int64_t> collect(Object*, int64_t lifetime) {
    return open_files() ? inherited->files->collect(lifetime) : std::nullopt;
}
Rc<String> create_id(Object*) { return require_session(), random_id(); }

constexpr BuiltinFunction methods[] = {
    method<open>("open(string $path, string $name): tentative bool"),
    method<close>("close(): tentative bool"),
    method<read>("read(string $id): tentative string|false"),
    method<write>("write(string $id, string $data): tentative bool"),
    method<destroy>("destroy(string $id): tentative bool"),
    method<collect>("gc(int $max_lifetime): tentative int|false"),
    method<create_id>("create_sid(): tentative string"),
};
constexpr BuiltinFunction handler_methods[] = {
    abstract_method(methods[0].signature), abstract_method(methods[1].signature), abstract_method(methods[2].signature),
    abstract_method(methods[3].signature), abstract_method(methods[4].signature), abstract_method(methods[5].signature),
};
constexpr BuiltinFunction id_methods[] = {abstract_method(methods[6].signature)};
constexpr BuiltinFunction timestamp_methods[] = {
    abstract_method("validateId(string $id): tentative bool"),
    abstract_method("updateTimestamp(string $id, string $data): tentative bool"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("interface SessionHandlerInterface").with(handler_methods),
    BuiltinClass("interface SessionIdInterface").with(id_methods),
    BuiltinClass("interface SessionUpdateTimestampHandlerInterface").with(timestamp_methods),
    BuiltinClass("class SessionHandler implements SessionHandlerInterface, SessionIdInterface").with(methods),
};
ZOU_BUILTINS("session", .classes = classes);

} // namespace

std::unique_ptr<Storage> make_user_storage(Handlers handlers) {
    return std::make_unique<UserStorage>(std::move(handlers));
}

} // namespace zou::session
