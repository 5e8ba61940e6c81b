#include "ext/xml/parser.h"

#include "base/scope_exit.h"
#include "ext/standard/utf8.h"
#include "runtime/conversions.h"

#include <libxml/entities.h>
#include <libxml/parserInternals.h>

namespace zou::xml {

namespace {

/// Turns what libxml2 reports into calls of the program's handlers.
class Events {
public:
    explicit Events(Parser& parser) : parser_(parser) {}

    void start_element(const xmlChar* name, const xmlChar** attributes) {
        if (!wants_elements(Event::Start)) return pass_on_start_tag();
        ArrayRc values;
        for (; attributes && *attributes; attributes += 2)
            values.set(folded(view(attributes[0])), decoded(view(attributes[1])));
        open(view(name), values);
    }

    void start_element_ns(const xmlChar* name, const xmlChar*, const xmlChar* uri, int declaration_count,
                          const xmlChar** declarations, int count, int, const xmlChar** attributes) {
        for (; declaration_count-- > 0; declarations += 2)
            notify(Event::StartNamespace, text_or_false(declarations[0]), text_or_false(declarations[1]));
        if (!wants_elements(Event::Start)) return pass_on_start_tag();
        ArrayRc values;
        // Each has a local name, a prefix, a URI, and the start and end of its value.
        for (; count-- > 0; attributes += 5)
            values.set(folded(expanded(attributes[2], attributes[0])),
                       decoded({chars(attributes[3]), chars(attributes[4])}));
        open(expanded(uri, name), values);
    }

    void end_element(const xmlChar* name) {
        wants_elements(Event::End) ? close(view(name)) : pass_on(fmt::format("</{}>", view(name)));
    }

    void end_element_ns(const xmlChar* name, const xmlChar* prefix, const xmlChar* uri) {
        if (wants_elements(Event::End)) return close(expanded(uri, name));
        pass_on(fmt::format("</{}{}{}>", view(prefix), prefix ? ":" : "", view(name)));
    }

    void characters(const xmlChar* text, int size) { add_text({chars(text), static_cast<size_t>(size)}); }
    void comment(const xmlChar* text) { pass_on(fmt::format("<!--{}-->", view(text))); }

    void instruction(const xmlChar* target, const xmlChar* data) {
        if (!has(Event::Instruction)) return pass_on(fmt::format("<?{} {}?>", view(target), view(data)));
        notify(Event::Instruction, text_or_false(target), text_or_false(data));
    }

    void notation(const xmlChar* name, const xmlChar* public_id, const xmlChar* system_id) {
        notify(Event::Notation, text_or_false(name), false, text_or_false(system_id), text_or_false(public_id));
    }

    void unparsed_entity(const xmlChar* name, const xmlChar* public_id, const xmlChar* system_id,
                         const xmlChar* notation) {
        notify(Event::UnparsedEntity, text_or_false(name), false, text_or_false(system_id), text_or_false(public_id),
               text_or_false(notation));
    }

    /// A reference in content. An internal entity is given as it was declared, and an external one is never loaded.
    void reference(const xmlChar* name, const xmlEntity* entity) {
        if (entity && entity->etype == XML_EXTERNAL_GENERAL_PARSED_ENTITY) {
            if (has(Event::ExternalEntity) &&
                !to_int(notify(Event::ExternalEntity, text_or_false(name), String::empty(),
                               text_or_false(entity->SystemID), text_or_false(entity->ExternalID)))) {
                xmlStopParser(parser_.context);
                parser_.context->errNo = external_entity_refused;
            }
        } else if (!entity || entity->etype != XML_EXTERNAL_GENERAL_UNPARSED_ENTITY) {
            const bool is_text = entity && entity->etype == XML_INTERNAL_PREDEFINED_ENTITY && wants_text();
            if (has(Event::Other) && !is_text) return pass_on(fmt::format("&{};", view(name)));
            if (entity) add_text(view(entity->content));
        }
    }

private:
    static constexpr int external_entity_refused = 21;

    bool has(Event event) const { return static_cast<bool>(parser_.handler(event).callback); }
    bool wants_elements(Event event) const {
        return parser_.outline || has(event) || (event == Event::End && has(Event::Start));
    }
    bool wants_text() const { return parser_.outline || has(Event::Text); }

    template <class... A> Owned notify(Event event, const A&... arguments) {
        const Callable callback = parser_.handler(event).callback;
        return callback ? call(callback, Object::of_native(parser_), arguments...) : Owned();
    }

    Rc<String> decoded(std::string_view text) const {
        if (parser_.charset == charsets) return String::make(text);
        StringBuilder narrow;
        for (size_t at = 0; at < text.size();) {
            const char32_t character = read_utf8(text, at);
            narrow += character <= parser_.charset->last ? static_cast<char>(character) : '?';
        }
        return narrow.finish();
    }

    Owned text_or_false(const xmlChar* text) const { return text ? Owned(decoded(view(text))) : Owned(false); }

    Rc<String> folded(std::string_view name) const {
        if (!parser_.folds_case) return decoded(name);
        std::string upper(name);
        for (char& c : upper) c = to_upper(c);
        return decoded(upper);
    }

    Rc<String> tag_of(std::string_view name) const {
        const Rc<String> tag = folded(name);
        return parser_.skipped_bytes
                   ? String::make(tag->view().substr(std::min<size_t>(parser_.skipped_bytes, tag->size())))
                   : tag;
    }

    std::string expanded(const xmlChar* uri, const xmlChar* name) const {
        std::string text(view(uri));
        if (uri && parser_.separator) text += parser_.separator;
        return text += view(name);
    }

    void open(std::string_view name, const ArrayRc& attributes) {
        const Rc<String> tag = tag_of(name);
        notify(Event::Start, tag, attributes);
        if (parser_.outline) parser_.outline->open(tag, attributes);
    }

    void close(std::string_view name) {
        const Rc<String> tag = tag_of(name);
        notify(Event::End, tag);
        if (parser_.outline) parser_.outline->close(tag);
    }

    void add_text(std::string_view source) {
        if (!wants_text()) return pass_on(source);
        const Rc<String> text = decoded(source);
        notify(Event::Text, text);
        if (parser_.outline) parser_.outline->add_text(text, parser_.skips_white_space);
    }

    /// What has no handler of its own goes to the default one.
    void pass_on(std::string_view markup) {
        if (has(Event::Other)) notify(Event::Other, decoded(markup));
    }

    /// The parser has just read the tag up to its end, and no value of an attribute has a `<`.
    void pass_on_start_tag() {
        if (!has(Event::Other)) return;
        const std::string_view read(chars(parser_.context->input->base), chars(parser_.context->input->cur));
        pass_on(std::string(read.substr(std::min(read.rfind('<'), read.size()))) + '>');
    }

    Parser& parser_;
};

template <auto member, class... A> void on(void* data, A... arguments) {
    Parser& parser = *static_cast<Parser*>(data);
    run_callback([&] { (Events(parser).*member)(arguments...); });
}

xmlEntity* find_entity(void* data, const xmlChar* name) {
    const xmlParserCtxt* context = static_cast<Parser*>(data)->context;
    if (context->inSubset) return nullptr;
    xmlEntity* entity = xmlGetPredefinedEntity(name);
    if (!entity) entity = xmlGetDocEntity(context->myDoc, name);
    if (context->instate == XML_PARSER_CONTENT) on<&Events::reference>(data, name, entity);
    return entity;
}

} // namespace

void Parser::start(std::optional<char> namespace_separator) {
    start_library();
    xmlSAXHandler events{
        .getEntity = find_entity,
        .notationDecl = on<&Events::notation>,
        .unparsedEntityDecl = on<&Events::unparsed_entity>,
        .characters = on<&Events::characters>,
        .ignorableWhitespace = on<&Events::characters>,
        .processingInstruction = on<&Events::instruction>,
        .comment = on<&Events::comment>,
        .cdataBlock = on<&Events::characters>,
    };
    if (namespace_separator) {
        events.initialized = XML_SAX2_MAGIC;
        events.startElementNs = on<&Events::start_element_ns>;
        events.endElementNs = on<&Events::end_element_ns>;
    } else {
        events.startElement = on<&Events::start_element>;
        events.endElement = on<&Events::end_element>;
    }
    separator = namespace_separator.value_or(0);
    context = xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr);
    // With these options libxml2 asks about every entity. It expands none in content once it is not well formed.
    xmlCtxtUseOptions(context, XML_PARSE_OLDSAX | XML_PARSE_NOENT);
    context->wellFormed = 0;
}

bool Parser::parse(std::string_view data, bool is_final) {
    const int length = length_of(data);
    context->options = is_huge ? context->options | XML_PARSE_HUGE : context->options & ~XML_PARSE_HUGE;
    xmlDictSetLimit(context->dict, is_huge ? 0 : XML_MAX_DICTIONARY_LIMIT);
    is_parsing = true;
    const ScopeExit done([this] { is_parsing = false; });
    const int code = guarded([&] { return xmlParseChunk(context, data.data(), length, is_final); });
    return code == 0 || (context->lastError.level == XML_ERR_WARNING && !context->disableSAX);
}

void Parser::visit(ValueVisitor visitor) const {
    for (const Handler& each : handlers) visitor(each.callback.holder);
    if (receiver) visitor(receiver);
}

Parser::~Parser() {
    if (!context) return;
    xmlFreeDoc(context->myDoc); // It holds the entities.
    xmlFreeParserCtxt(context);
}

} // namespace zou::xml
