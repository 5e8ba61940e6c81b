// `$xml->child`, `$xml['attribute']` and `$xml[0]`.
#pragma once

#include "ext/simplexml/selection.h"

namespace zou::simplexml {

enum class Syntax : uint8_t { Property, Element };

Owned read_member(Syntax syntax, Selection& self, Value key, Access access);
void write_member(Syntax syntax, Selection& self, Value key, Value value);
bool has_member(Syntax syntax, Selection& self, Value key, bool non_empty);
void unset_member(Syntax syntax, Selection& self, Value key);

template <Syntax syntax>
constexpr MemberOverloads member_overloads{
    [](Object* self, Value key, Access access) { return read_member(syntax, selection_of(self), key, access); },
    [](Object* self, Value key, Value value) { write_member(syntax, selection_of(self), key, value); },
    [](Object* self, Value key, bool non_empty) { return has_member(syntax, selection_of(self), key, non_empty); },
    [](Object* self, Value key) { unset_member(syntax, selection_of(self), key); },
};

} // namespace zou::simplexml
