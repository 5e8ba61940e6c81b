// The statements that begin and end transactions.
#include "base/ascii.h"
#include "ext/mysqli/objects.h"

namespace zou::mysqli {

namespace {

bool run(Object* link, const std::string& sql) {
    Connection& connection = connection_of(link);
    return reported(connection.query(sql), connection.error);
}

/// A transaction's name goes to the server as a comment.
std::string comment_for(const String* name) {
    if (!name) return "";
    std::string kept(name->view());
    if (std::erase_if(kept, [](char c) { return !is_alnum(c) && c != ' ' && c != '-' && c != '_' && c != '='; })) {
        function_warning("Transaction name has been truncated, since it can only contain the A-Z, a-z, 0-9, "
                         R"("\", "-", "_", and "=" characters)");
    }
    return " /*" + kept + "*/";
}

/// The first or the second words, if just one of the two lowest bits is set.
const char* either(int64_t bits, const char* first, const char* second) {
    return (bits & 3) == 1 ? first : (bits & 3) == 2 ? second : "";
}

bool end_transaction(Object* link, const char* verb, int64_t flags, const String* name) {
    return run(link, verb + comment_for(name) + either(flags, " AND CHAIN", " AND NO CHAIN") +
                         either(flags >> 2, " RELEASE", " NO RELEASE"));
}

std::string quoted_name(std::string_view name) {
    require_not_empty(name, 2);
    std::string quoted = "`";
    for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
    return quoted + '`';
}

} // namespace

bool autocommit(Object* link, bool enable) { return run(link, enable ? "SET AUTOCOMMIT=1" : "SET AUTOCOMMIT=0"); }

bool begin_transaction(Object* link, int64_t flags, String* name) {
    if (flags < 0) throw_argument_error(argument(2), "must be one of the MYSQLI_TRANS_* constants");
    if (name) require_not_empty(name->view(), 3);
    const std::string_view access = flags & 2 ? " READ WRITE" : flags & 4 ? " READ ONLY" : "";
    const char* snapshot = !(flags & 1)     ? ""
                           : access.empty() ? " WITH CONSISTENT SNAPSHOT"
                                            : " WITH CONSISTENT SNAPSHOT,";
    return run(link, fmt::format("START TRANSACTION{}{}{}", comment_for(name), snapshot, access));
}

bool commit(Object* link, int64_t flags, String* name) { return end_transaction(link, "COMMIT", flags, name); }
bool rollback(Object* link, int64_t flags, String* name) { return end_transaction(link, "ROLLBACK", flags, name); }
bool savepoint(Object* link, std::string_view name) { return run(link, "SAVEPOINT " + quoted_name(name)); }
bool release_savepoint(Object* link, std::string_view name) {
    return run(link, "RELEASE SAVEPOINT " + quoted_name(name));
}

} // namespace zou::mysqli
