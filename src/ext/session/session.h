// The request's session.
#pragma once

#include "ext/session/storage.h"

namespace zou::session {

class Session {
public:
    /// False after warnings.
    bool start();
    /// Opens the storage, and reads the session or makes a new one.
    bool load();
    /// Closes the storage, and if it `writes` saves the variables first.
    void finish(bool writes);
    bool destroy();
    bool change_id(bool destroys_old);
    /// Destroys the session if the data is malformed.
    bool import(std::string_view data);
    /// Null if it fails.
    Rc<String> encoded() const;

    /// The one that `session.save_handler` names. A caller keeps it alive, since a handler may choose another.
    std::shared_ptr<Storage> storage();

    Rc<String> id;
    Rc<Reference> variables; ///< `$_SESSION`.
    std::shared_ptr<Storage> user_storage;
    std::string origin; ///< Where it was started, for messages.
    bool is_active = false;
    bool is_choosing_user_storage = false;

private:
    void find_id();
    void announce_id();
    void clear_variables();
    void save();
    void close_storage();
    /// "files (path: /tmp)"
    std::string describe_storage() const;

    std::shared_ptr<Storage> files_;
    Rc<String> stored_data_;
    bool is_open_ = false, sends_cookie_ = false, has_cookie_ = false;
};

inline constexpr RequestLocal<Session> current;

/// " (sent from FILE on line N)", or nothing while headers can still be changed.
std::optional<std::string> describe_sent_headers();

/// For `session.auto_start`, once the superglobals are set.
void start_if_configured();

} // namespace zou::session
