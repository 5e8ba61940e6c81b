// The members that several classes of the namespace Dom declare alike.
#pragma once

#include "ext/dom/lists.h"
#include "ext/dom/modern/mutation.h"
#include "ext/dom/modern/selectors.h"
#include "ext/dom/navigation.h"

namespace zou::dom::modern {

/// Calls a function of the classic classes, and drops its result.
template <auto function, class... A> void without_result(Node& self, A... arguments) { function(self, arguments...); }

Owned get_class_list(Object* element);

} // namespace zou::dom::modern

// clang-format off
#define ZOU_DOM_PARENT_ACCESSORS \
    {"virtual Dom\\HTMLCollection $children", get_children}, \
    {"virtual ?Dom\\Element $firstElementChild", get<first_element_child>}, \
    {"virtual ?Dom\\Element $lastElementChild", get<last_element_child>}, \
    {"virtual int $childElementCount", get<child_element_count>}

#define ZOU_DOM_PARENT_METHODS \
    method<modern::append>("append(Dom\\Node|string ...$nodes): void"), \
    method<modern::prepend>("prepend(Dom\\Node|string ...$nodes): void"), \
    method<modern::replace_children>("replaceChildren(Dom\\Node|string ...$nodes): void"), \
    method<query_selector>("querySelector(string $selectors): ?Dom\\Element"), \
    method<query_selector_all>("querySelectorAll(string $selectors): Dom\\NodeList")

#define ZOU_DOM_CHILD_METHODS \
    method<remove_from_parent>("remove(): void"), \
    method<modern::before>("before(Dom\\Node|string ...$nodes): void"), \
    method<modern::after>("after(Dom\\Node|string ...$nodes): void"), \
    method<modern::replace_with>("replaceWith(Dom\\Node|string ...$nodes): void")

#define ZOU_DOM_SEARCH_METHODS \
    method<elements_by_name>("getElementsByTagName(string $qualifiedName): Dom\\HTMLCollection"), \
    method<elements_by_namespace>("getElementsByTagNameNS(?string $namespace, string $localName): Dom\\HTMLCollection"), \
    method<elements_by_class>("getElementsByClassName(string $classNames): Dom\\HTMLCollection")
// clang-format on
