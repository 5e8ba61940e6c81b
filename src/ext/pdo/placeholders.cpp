#include "ext/pdo/placeholders.h"

#include "ext/standard/streams/stream.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <unordered_map>

namespace zou::pdo {

namespace {

bool is_word_character(char c) { return is_alnum(c) || c == '_'; }

size_t end_of_word(std::string_view sql, size_t at) {
    return std::find_if_not(sql.begin() + at, sql.end(), is_word_character) - sql.begin();
}

size_t end_of(std::string_view sql, std::string_view ending, size_t from) {
    const size_t found = sql.find(ending, from);
    return found == sql.npos ? sql.size() : found + ending.size();
}

size_t end_of_quoted(std::string_view sql, size_t start, bool has_escapes) {
    for (size_t at = start + 1; at < sql.size(); ++at) {
        const bool is_doubled = sql[at] == sql[start] && sql.substr(at + 1).starts_with(sql[start]);
        if (sql[at] == sql[start] && !is_doubled) return at + 1;
        at += is_doubled || (has_escapes && sql[at] == '\\');
    }
    return sql.size();
}

/// Where the string, quoted name, comment or operator that starts there ends. `at` if none starts.
size_t end_of_text(std::string_view sql, size_t at, Dialect dialect) {
    const std::string_view rest = sql.substr(at);
    const char first = rest[0];
    if (rest.starts_with("/*")) return end_of(sql, "*/", at + 2);
    if (rest.starts_with("::")) return std::min(sql.find_first_not_of(':', at), sql.size());
    if (dialect == Dialect::MySql) {
        if (first == '\'' || first == '"' || first == '`') return end_of_quoted(sql, at, first != '`');
        const bool has_dashes = rest.starts_with("--") && (rest.size() == 2 || static_cast<uint8_t>(rest[2]) <= ' ');
        if (first == '#' || has_dashes) return end_of(sql, "\n", at);
        return rest.starts_with("??") ? std::min(sql.find_first_not_of('?', at), sql.size()) : at;
    }
    const bool follows_word = at > 0 && is_word_character(sql[at - 1]);
    if (first == '\'' || first == '"') return end_of_quoted(sql, at, false);
    if (!follows_word && (rest.starts_with("E'") || rest.starts_with("e'"))) return end_of_quoted(sql, at + 1, true);
    if (rest.starts_with("--")) return end_of(sql, "\n", at);
    if (first != '$' || follows_word) return at;
    const size_t tag = end_of_word(rest, 1);
    const bool is_quote = rest.substr(tag).starts_with('$') && !is_digit(rest[1]);
    return is_quote ? end_of(sql, rest.substr(0, tag + 1), at + tag + 1) : at;
}

} // namespace

Placeholders::Placeholders(std::string_view sql, Dialect dialect) {
    for (size_t at = 0, end = 0; at < sql.size(); at = end) {
        end = end_of_text(sql, at, dialect);
        if (end != at) {
            texts_.back() += sql.substr(at, end - at);
            continue;
        }
        const bool may_be_name = sql[at] == ':' && (at == 0 || !is_alnum(sql[at - 1]));
        end = may_be_name ? end_of_word(sql, at + 1) : at + 1;
        if (sql.substr(at).starts_with("??")) {
            texts_.back() += sql[end++];
        } else if (end - at > 1 || sql[at] == '?') {
            (may_be_name ? has_names_ : has_marks_) = true;
            names_.emplace_back(may_be_name ? sql.substr(at, end - at) : "");
            texts_.emplace_back();
        } else {
            texts_.back() += sql[at];
        }
    }
}

bool Placeholders::check(Failure& failure) const {
    if (has_names_ && has_marks_) failure = invalid_parameter("mixed named and positional parameters");
    return !has_names_ || !has_marks_;
}

std::string Placeholders::replaced(FunctionRef<std::string(size_t)> spell) const {
    std::string sql = texts_[0];
    for (size_t index = 0; index < size(); ++index) (sql += spell(index)) += texts_[index + 1];
    return sql;
}

std::optional<std::string> Placeholders::filled(std::span<const Parameter> parameters, Failure& failure,
                                                FunctionRef<std::optional<std::string>(const Parameter&)> spell) const {
    if (!check(failure)) return {};
    if (parameters.empty()) return replaced([this](size_t index) { return has_names_ ? names_[index] : "?"; });
    if (parameters.size() > size() || (parameters.size() < size() && !has_names_))
        return failure = invalid_parameter("number of bound variables does not match number of tokens"), std::nullopt;
    std::unordered_map<std::string, std::string> literals; // By name, or else by position.
    for (const Parameter& parameter : parameters) {
        std::optional<std::string> literal = spell(parameter);
        if (!literal) return {};
        literals[parameter.name ? std::string(parameter.name->view()) : std::to_string(parameter.position)] =
            std::move(*literal);
    }
    bool is_complete = true;
    std::string sql = replaced([&](size_t index) {
        const auto found = literals.find(has_names_ ? names_[index] : std::to_string(index));
        return found == literals.end() ? (is_complete = false, "") : found->second;
    });
    if (!is_complete) return failure = invalid_parameter("parameter was not defined"), std::nullopt;
    return sql;
}

Failure invalid_parameter(std::string detail) { return {"HY093", 0, std::move(detail), true}; }

Owned plain_value(const Parameter& parameter) {
    const Value value = parameter.value.deref();
    if (parameter.plain_type() == null_type || value.is_null()) return {};
    if (parameter.plain_type() == lob_type && value.is_resource())
        return stream_argument(value.as_resource()).read_rest();
    return parameter.plain_type() == string_type ? Owned(to_string(value)) : Owned(value);
}

std::vector<std::pair<std::string, std::string>> parse_source(std::string_view source) {
    std::vector<std::pair<std::string, std::string>> parts;
    for (size_t at = 0, equals; (equals = source.find('=', at)) != source.npos;) {
        at = source.find_first_not_of(" \t\r\n;", at);
        std::string& value = parts.emplace_back(source.substr(at, equals - at), "").second;
        for (at = equals + 1; at < source.size() && (source[at] != ';' || source.substr(at).starts_with(";;")); ++at) {
            value += source[at];
            at += source[at] == ';';
        }
    }
    return parts;
}

} // namespace zou::pdo
