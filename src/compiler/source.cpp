#include "compiler/source.h"

namespace zou::compiler {

using namespace syntax;

void Source::fail_formatted(fmt::string_view format, fmt::format_args args) const {
    throw SourceError{SourceError::Kind::Fatal, line, fmt::vformat(format, args)};
}

void Source::report_formatted(Diagnostic::Level level, fmt::string_view format, fmt::format_args args) {
    diagnostics.push_back({level, line, fmt::vformat(format, args)});
}

Modifiers to_modifiers(ModifierSet keywords) {
    static constexpr std::pair<TokenKind, Modifiers> meanings[] = {{T_PUBLIC, modifier::is_public},
                                                                   {T_PROTECTED, modifier::is_protected},
                                                                   {T_PRIVATE, modifier::is_private},
                                                                   {T_STATIC, modifier::is_static},
                                                                   {T_FINAL, modifier::is_final},
                                                                   {T_ABSTRACT, modifier::is_abstract},
                                                                   {T_READONLY, modifier::is_readonly},
                                                                   {T_PUBLIC_SET, modifier::public_set},
                                                                   {T_PROTECTED_SET, modifier::protected_set},
                                                                   {T_PRIVATE_SET, modifier::private_set}};
    Modifiers modifiers = 0;
    for (const auto& [keyword, flag] : meanings)
        if (keywords.has(keyword)) modifiers |= flag;
    return modifiers;
}

Modifiers to_member_modifiers(ModifierSet keywords) {
    const Modifiers modifiers = to_modifiers(keywords);
    return modifiers & modifier::visibility ? modifiers : modifiers | modifier::is_public;
}

} // namespace zou::compiler
