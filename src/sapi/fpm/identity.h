// What a new worker does before it serves: it becomes its pool's user, with that pool's surroundings and settings.
#pragma once

#include "sapi/fpm/pool_file.h"

#include <sys/types.h>

namespace zou::sapi::fpm {

struct Identity {
    uid_t user;
    gid_t group;
    std::string name, home; ///< Empty for a user that has only a number.

    /// Either may be a number, or empty: the process's own user, and that user's group. Throws `StartFailure`.
    static Identity of(const std::string& user, const std::string& group);
};

/// Throws `StartFailure`.
void enter_pool(const PoolConfiguration& pool, const Identity& identity);
void limit_open_files(std::optional<int> most);

} // namespace zou::sapi::fpm
