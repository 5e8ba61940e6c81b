// Where sessions are kept: in files, or wherever the program's handlers put them.
#pragma once

#include "runtime/builtin.h"

#include <array>

namespace zou::session {

/// Any of these may run PHP code.
class Storage {
public:
    virtual ~Storage() = default;

    virtual bool open(String* path, String* name) = 0;
    virtual bool close() = 0;
    /// Null if it fails, and empty for a new session.
    virtual Rc<String> read(String* id) = 0;
    virtual bool write(String* id, String* data) = 0;
    /// In the place of `write`, when the data has not changed.
    virtual bool touch(String* id, String* data) = 0;
    virtual bool destroy(String* id) = 0;
    /// The number of sessions removed.
    virtual std::optional<int64_t> collect(int64_t lifetime) = 0;
    virtual Rc<String> create_id() = 0;
    virtual bool has(String* id) = 0;
    /// If not, `has` takes every id for one in use.
    virtual bool can_validate() const { return true; }
    /// Whether one of its handlers is running.
    virtual bool is_busy() const { return false; }
};

/// A file for each session, which is locked while it is open.
std::unique_ptr<Storage> make_file_storage();

/// In the order of the arguments of `session_set_save_handler`. The last three are optional.
using Handlers = std::array<Callable, 9>;
std::unique_ptr<Storage> make_user_storage(Handlers handlers);

/// As `session.sid_length` and `session.sid_bits_per_character` say.
Rc<String> random_id();
bool is_valid_id(std::string_view id);

} // namespace zou::session
