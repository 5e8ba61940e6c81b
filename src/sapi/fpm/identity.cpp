#include "sapi/fpm/identity.h"

#include "base/ascii.h"
#include "runtime/setting_overrides.h"
#include "runtime/settings.h"
#include "sapi/web/sockets.h"
#include "vm/unit_cache.h"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/resource.h>

namespace zou::sapi::fpm {

namespace {

void require(bool has_worked, std::string_view action) {
    if (!has_worked) throw StartFailure(fmt::format("failed to {}: {}", action, std::strerror(errno)));
}

std::optional<unsigned> number_in(const std::string& text) {
    if (text.empty() || text.size() > 9 || !std::ranges::all_of(text, is_digit)) return std::nullopt;
    return std::stoul(text);
}

} // namespace

Identity Identity::of(const std::string& user, const std::string& group) {
    const std::optional<unsigned> number = user.empty() ? geteuid() : number_in(user);
    const passwd* entry = number ? getpwuid(*number) : getpwnam(user.c_str());
    if (!entry && (!number || (group.empty() && !user.empty())))
        throw StartFailure(fmt::format("cannot get uid for user '{}'", user));
    Identity identity =
        entry ? Identity{entry->pw_uid, entry->pw_gid, entry->pw_name, entry->pw_dir} : Identity{*number, getegid()};
    if (const std::optional<unsigned> chosen = number_in(group)) {
        identity.group = *chosen;
    } else if (!group.empty()) {
        const struct group* found = getgrnam(group.c_str());
        if (!found) throw StartFailure(fmt::format("cannot get gid for group '{}'", group));
        identity.group = found->gr_gid;
    }
    return identity;
}

void limit_open_files(std::optional<int> most) {
    const rlimit limit{static_cast<rlim_t>(most.value_or(0)), static_cast<rlim_t>(most.value_or(0))};
    require(!limit.rlim_cur || setrlimit(RLIMIT_NOFILE, &limit) == 0, "set rlimit_files");
}

void enter_pool(const PoolConfiguration& pool, const Identity& identity) {
    close_disk_cache();
    limit_open_files(pool.most_files);
    require(!pool.priority || setpriority(PRIO_PROCESS, 0, *pool.priority) == 0, "set the priority");
    const bool is_root = geteuid() == 0;
    require(!is_root || (identity.name.empty() ? setgroups(0, nullptr)
                                               : initgroups(identity.name.c_str(), identity.group)) == 0,
            "set the groups");
    require(pool.chroot.empty() || (chroot(pool.chroot.c_str()) == 0 && chdir("/") == 0), "chroot");
    require(!is_root || (setgid(identity.group) == 0 && setuid(identity.user) == 0), "change the user");
    require(pool.chdir.empty() || chdir(pool.chdir.c_str()) == 0, "chdir");

    if (pool.clears_environment) clearenv();
    if (!identity.name.empty()) setenv("USER", identity.name.c_str(), 1), setenv("HOME", identity.home.c_str(), 1);
    for (const auto& [name, value] : pool.environment) setenv(name.c_str(), value.c_str(), 1);

    for (const auto& [name, value, is_locked] : pool.settings) {
        // A pool can only disable more.
        configure_setting(name, name == "disable_functions" ? fmt::format("{},{}", setting_text(name), value) : value);
        if (is_locked) lock_setting(name);
    }
}

} // namespace zou::sapi::fpm
