// What the two kinds of URI share: their parts, and the classes that hold them.
#pragma once

#include "ext/native_state.h"

#include <optional>
#include <string>

namespace zou::uri {

using Part = std::optional<std::string>;

struct Parts {
    Part scheme, username, password, host, port;
    std::string path;
    Part query, fragment;
    bool is_set = false;

    void copy_from(const Parts& other) { *this = other; }
    /// With the given text for the host.
    std::string joined(const Part& shown_host) const;
    Owned port_number() const;
};

inline Owned value_of(const Part& part) { return part ? Owned(String::make(*part)) : Owned(); }
inline Part part_of(const String* text) { return text ? Part(text->view()) : Part(); }

Rc<Object> make_uri(Class* klass, Parts parts);
/// Throws if the object has its parts already.
void initialize(Parts& self, Parts parts);
/// What `equals` is to compare: the parts without the fragment, unless the UriComparisonMode includes it.
Parts for_comparison(Parts parts, Object* mode);
ArrayRc describe(Parts& self);
ArrayRc serialized_form(const std::string& text);
/// Does `__unserialize`.
void restore(Parts& self, const Array* data, std::optional<Parts> (*parse)(std::string_view));

} // namespace zou::uri
