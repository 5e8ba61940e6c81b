// The regular part of PHP's lexical grammar, for re2c. The lexer finishes the tokens that depend on their context.
#include "syntax/patterns.h"

#include "base/scope_exit.h"

namespace zou::syntax {

TokenKind match_code_token(const char*& position) {
    // A copy can stay in a register.
    auto* cursor = reinterpret_cast<const unsigned char*>(position);
    const ScopeExit advance([&] { position = reinterpret_cast<const char*>(cursor); });
    const unsigned char* marker = cursor;
    /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYCURSOR = cursor;
        re2c:define:YYMARKER = marker;
        re2c:yyfill:enable = 0;

        blank = [ \t];
        newline = "\r\n" | "\r" | "\n";
        label = [a-zA-Z_\x80-\xff] [a-zA-Z0-9_\x80-\xff]*;
        digits = [0-9]+ ("_" [0-9]+)*;
        hexadecimal = '0x' [0-9a-fA-F]+ ("_" [0-9a-fA-F]+)*;
        binary = '0b' [01]+ ("_" [01]+)*;
        octal = '0o' [0-7]+ ("_" [0-7]+)*;
        fraction = digits? "." digits | digits "." digits?;

        'include'                { return T_INCLUDE; }
        'include_once'           { return T_INCLUDE_ONCE; }
        'eval'                   { return T_EVAL; }
        'require'                { return T_REQUIRE; }
        'require_once'           { return T_REQUIRE_ONCE; }
        'or'                     { return T_LOGICAL_OR; }
        'xor'                    { return T_LOGICAL_XOR; }
        'and'                    { return T_LOGICAL_AND; }
        'print'                  { return T_PRINT; }
        'yield'                  { return T_YIELD; }
        'instanceof'             { return T_INSTANCEOF; }
        'new'                    { return T_NEW; }
        'clone'                  { return T_CLONE; }
        'exit' | 'die'           { return T_EXIT; }
        'if'                     { return T_IF; }
        'elseif'                 { return T_ELSEIF; }
        'else'                   { return T_ELSE; }
        'endif'                  { return T_ENDIF; }
        'echo'                   { return T_ECHO; }
        'do'                     { return T_DO; }
        'while'                  { return T_WHILE; }
        'endwhile'               { return T_ENDWHILE; }
        'for'                    { return T_FOR; }
        'endfor'                 { return T_ENDFOR; }
        'foreach'                { return T_FOREACH; }
        'endforeach'             { return T_ENDFOREACH; }
        'declare'                { return T_DECLARE; }
        'enddeclare'             { return T_ENDDECLARE; }
        'as'                     { return T_AS; }
        'switch'                 { return T_SWITCH; }
        'endswitch'              { return T_ENDSWITCH; }
        'case'                   { return T_CASE; }
        'default'                { return T_DEFAULT; }
        'match'                  { return T_MATCH; }
        'break'                  { return T_BREAK; }
        'continue'               { return T_CONTINUE; }
        'goto'                   { return T_GOTO; }
        'function'               { return T_FUNCTION; }
        'fn'                     { return T_FN; }
        'const'                  { return T_CONST; }
        'return'                 { return T_RETURN; }
        'try'                    { return T_TRY; }
        'catch'                  { return T_CATCH; }
        'finally'                { return T_FINALLY; }
        'throw'                  { return T_THROW; }
        'use'                    { return T_USE; }
        'insteadof'              { return T_INSTEADOF; }
        'global'                 { return T_GLOBAL; }
        'static'                 { return T_STATIC; }
        'abstract'               { return T_ABSTRACT; }
        'final'                  { return T_FINAL; }
        'private'                { return T_PRIVATE; }
        'protected'              { return T_PROTECTED; }
        'public'                 { return T_PUBLIC; }
        'private(set)'           { return T_PRIVATE_SET; }
        'protected(set)'         { return T_PROTECTED_SET; }
        'public(set)'            { return T_PUBLIC_SET; }
        'readonly'               { return T_READONLY; }
        'var'                    { return T_VAR; }
        'unset'                  { return T_UNSET; }
        'isset'                  { return T_ISSET; }
        'empty'                  { return T_EMPTY; }
        '__halt_compiler'        { return T_HALT_COMPILER; }
        'class'                  { return T_CLASS; }
        'trait'                  { return T_TRAIT; }
        'interface'              { return T_INTERFACE; }
        'enum'                   { return T_ENUM; }
        'extends'                { return T_EXTENDS; }
        'implements'             { return T_IMPLEMENTS; }
        'namespace'              { return T_NAMESPACE; }
        'list'                   { return T_LIST; }
        'array'                  { return T_ARRAY; }
        'callable'               { return T_CALLABLE; }
        '__LINE__'               { return T_LINE; }
        '__FILE__'               { return T_FILE; }
        '__DIR__'                { return T_DIR; }
        '__CLASS__'              { return T_CLASS_C; }
        '__TRAIT__'              { return T_TRAIT_C; }
        '__METHOD__'             { return T_METHOD_C; }
        '__FUNCTION__'           { return T_FUNC_C; }
        '__PROPERTY__'           { return T_PROPERTY_C; }
        '__NAMESPACE__'          { return T_NS_C; }

        "(" blank* ('int' | 'integer') blank* ")" { return T_INT_CAST; }
        "(" blank* ('float' | 'double' | 'real') blank* ")" { return T_DOUBLE_CAST; }
        "(" blank* ('string' | 'binary') blank* ")" { return T_STRING_CAST; }
        "(" blank* 'array' blank* ")" { return T_ARRAY_CAST; }
        "(" blank* 'object' blank* ")" { return T_OBJECT_CAST; }
        "(" blank* ('bool' | 'boolean') blank* ")" { return T_BOOL_CAST; }
        "(" blank* 'unset' blank* ")" { return T_UNSET_CAST; }
        "(" blank* 'void' blank* ")" { return T_VOID_CAST; }

        "#["                     { return T_ATTRIBUTE; }
        "+="                     { return T_PLUS_EQUAL; }
        "-="                     { return T_MINUS_EQUAL; }
        "*="                     { return T_MUL_EQUAL; }
        "/="                     { return T_DIV_EQUAL; }
        ".="                     { return T_CONCAT_EQUAL; }
        "%="                     { return T_MOD_EQUAL; }
        "&="                     { return T_AND_EQUAL; }
        "|="                     { return T_OR_EQUAL; }
        "^="                     { return T_XOR_EQUAL; }
        "<<="                    { return T_SL_EQUAL; }
        ">>="                    { return T_SR_EQUAL; }
        "??="                    { return T_COALESCE_EQUAL; }
        "||"                     { return T_BOOLEAN_OR; }
        "&&"                     { return T_BOOLEAN_AND; }
        "=="                     { return T_IS_EQUAL; }
        "!=" | "<>"              { return T_IS_NOT_EQUAL; }
        "==="                    { return T_IS_IDENTICAL; }
        "!=="                    { return T_IS_NOT_IDENTICAL; }
        "<="                     { return T_IS_SMALLER_OR_EQUAL; }
        ">="                     { return T_IS_GREATER_OR_EQUAL; }
        "<=>"                    { return T_SPACESHIP; }
        "<<"                     { return T_SL; }
        ">>"                     { return T_SR; }
        "++"                     { return T_INC; }
        "--"                     { return T_DEC; }
        "->"                     { return T_OBJECT_OPERATOR; }
        "?->"                    { return T_NULLSAFE_OBJECT_OPERATOR; }
        "=>"                     { return T_DOUBLE_ARROW; }
        "::"                     { return T_PAAMAYIM_NEKUDOTAYIM; }
        "\\"                     { return T_NS_SEPARATOR; }
        "..."                    { return T_ELLIPSIS; }
        "??"                     { return T_COALESCE; }
        "**"                     { return T_POW; }
        "**="                    { return T_POW_EQUAL; }
        "|>"                     { return T_PIPE; }
        "&"                      { return T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG; }

        [;:,.|^+\-/*=%!~$<>?@()[\]{}`] { return cursor[-1]; }
        [ \t\r\n]+               { return T_WHITESPACE; }
        "#" | "//" | "/*"        { return T_COMMENT; }
        "?>" newline?            { return T_CLOSE_TAG; }
        'b'? ["']                { return T_CONSTANT_ENCAPSED_STRING; }
        'b'? "<<<" blank* (label | "'" label "'" | ["] label ["]) newline { return T_START_HEREDOC; }

        digits | hexadecimal | binary | octal            { return T_LNUMBER; }
        fraction | (digits | fraction) 'e' [+-]? digits  { return T_DNUMBER; }
        "$" label                { return T_VARIABLE; }
        'namespace' ("\\" label)+ { return T_NAME_RELATIVE; }
        label ("\\" label)+      { return T_NAME_QUALIFIED; }
        ("\\" label)+            { return T_NAME_FULLY_QUALIFIED; }
        label                    { return T_STRING; }
        *                        { return T_BAD_CHARACTER; }
    */
}

void match_offset_number(const char*& position) {
    auto*& cursor = reinterpret_cast<const unsigned char*&>(position);
    const unsigned char* marker = cursor;
    /*!re2c
        digits | hexadecimal | binary | octal { return; }
        *                                     { return; }
    */
}

} // namespace zou::syntax
