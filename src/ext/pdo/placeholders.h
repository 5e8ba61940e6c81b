// The placeholders in SQL, for drivers that spell them otherwise or put the values in their place.
#pragma once

#include "ext/pdo/driver.h"

#include <vector>

namespace zou::pdo {

/// It decides what is a string or a comment.
enum class Dialect : uint8_t { MySql, PostgreSql };

class Placeholders {
public:
    Placeholders(std::string_view sql, Dialect dialect);

    size_t size() const { return names_.size(); }
    /// With its colon. Empty for a question mark.
    const std::string& name(size_t index) const { return names_[index]; }
    bool has_names() const { return has_names_; }
    /// False, with the failure set, if there are both kinds.
    bool check(Failure& failure) const;

    /// The SQL with `spell(index)` for each.
    std::string replaced(FunctionRef<std::string(size_t)> spell) const;
    /// The SQL with the literals that `spell` makes of the parameters. Nothing after a failure, which `spell` has set
    /// if it is the one to give nothing.
    std::optional<std::string> filled(std::span<const Parameter> parameters, Failure& failure,
                                      FunctionRef<std::optional<std::string>(const Parameter&)> spell) const;

private:
    std::vector<std::string> texts_{1}, names_; ///< A text comes before each placeholder, and one after the last.
    bool has_names_ = false, has_marks_ = false;
};

/// An error in the numbers or names of parameters.
Failure invalid_parameter(std::string detail = "");

/// The value of a parameter, with a stream read to its end. Null for PDO::PARAM_NULL.
Owned plain_value(const Parameter& parameter);

/// What follows the colon of a DSN, split into its "name=value" parts. ";;" stands for a semicolon.
std::vector<std::pair<std::string, std::string>> parse_source(std::string_view source);

} // namespace zou::pdo
