#include "compiler/compiler.h"

#include "compiler/function_compiler.h"
#include "compiler/script_encoding.h"
#include "syntax/parse.h"

namespace zou {

namespace {

using compiler::UnitWriter;

void convert_to_internal_encoding(syntax::Node& node, syntax::Tree& tree) {
    if (node.is(syntax::Kind::Literal)) {
        if (node.value.is_string()) node.value = tree.keep(utf8_to_internal_encoding(node.value.as_string()->view()));
    } else if (!node.is(syntax::Kind::HaltCompiler) && !node.text.empty()) {
        node.text = tree.join({utf8_to_internal_encoding(node.text)->view()});
    }
    for (syntax::Node* part : node) {
        if (part) convert_to_internal_encoding(*part, tree);
    }
}

void compile_into_unit(std::string_view text, compiler::Source& source) {
    const CompileSettings& settings = source.settings;
    const syntax::SourceOptions options{settings.starts_in_code, settings.skips_shebang, settings.short_open_tag};
    syntax::Node* statements = syntax::parse(text, options, source.tree, source.diagnostics).statements;
    source.statements = statements;
    if (settings.transcoding == CompileSettings::Transcoding::Provisional)
        convert_to_internal_encoding(*statements, source.tree);

    Unit& unit = source.writer.unit();
    unit.main = &compiler::FunctionCompiler::compile_top_level(source, *statements);
    source.writer.write(unit.functions, source.functions);
    source.writer.write(unit.classes, source.classes);
}

const Unit* publish(UnitWriter& writer, std::string_view path, const std::vector<syntax::Diagnostic>& diagnostics) {
    Unit& unit = writer.unit();
    writer.write(unit.path, path);
    const syntax::Diagnostic* diagnostic = diagnostics.data();
    for (DiagnosticDef& def : writer.resize(unit.diagnostics, diagnostics.size())) {
        def.level = static_cast<int32_t>(diagnostic->level);
        def.line = diagnostic->line;
        writer.write(def.message, diagnostic++->message);
    }
    return writer.publish();
}

CompileFailure to_failure(syntax::SourceError& error) {
    using Kind = syntax::SourceError::Kind;
    return {error.kind == Kind::Parse     ? CompileFailure::Kind::ParseError
            : error.kind == Kind::Compile ? CompileFailure::Kind::CompileError
                                          : CompileFailure::Kind::Fatal,
            error.line, std::move(error.message)};
}

} // namespace

CompileResult compile(std::string_view text, std::string_view path, const CompileSettings& settings) {
    compiler::Source source{path, settings};
    try {
        compile_into_unit(text, source);
        return {publish(source.writer, path, source.diagnostics), std::nullopt};
    } catch (syntax::SourceError& error) {
        UnitWriter afresh;
        return {publish(afresh, path, source.diagnostics), to_failure(error)};
    }
}

} // namespace zou
