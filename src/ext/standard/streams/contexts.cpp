// Stream contexts.
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/resources.h"

namespace zou {

namespace {

Rc<Resource> new_context() { return make_resource(std::make_unique<StreamContext>()); }

struct DefaultContext {
    Rc<Resource> resource = new_context();
};
constexpr RequestLocal<DefaultContext> default_context;

/// A stream stands for its context, which it gets now if it has none.
StreamContext& context_in(Resource* resource) {
    if (auto* stream = dynamic_cast<Stream*>(resource->data)) {
        if (!stream->context) stream->context = new_context();
        resource = stream->context;
    }
    auto* context = dynamic_cast<StreamContext*>(resource->data);
    if (!context) throw_argument_as("TypeError", 1, "must be a valid stream/context");
    return *context;
}

bool stream_context_set_options(Resource* resource, Array* options) {
    StreamContext& context = context_in(resource);
    for (const auto [wrapper, settings] : *options) {
        if (wrapper.is_int() || !settings.deref().is_array()) {
            throw_value_error("Options should have the form [\"wrappername\"][\"optionname\"] = $value");
        }
        for (const auto [name, value] : *settings.deref().as_array()) {
            if (name.is_string()) set_context_option(context, wrapper.as_string(), name.as_string(), value);
        }
    }
    return true;
}

bool stream_context_set_option(Resource* resource, Value wrapper, String* name, Value value) {
    if (passed_argument_count() == 2) {
        deprecated("Calling stream_context_set_option() with 2 arguments is deprecated, use "
                   "stream_context_set_options() instead");
    }
    StreamContext& context = context_in(resource);
    if (wrapper.is_array()) {
        if (name) throw_argument_error(3, "must be null when argument #2 ($wrapper_or_options) is an array");
        if (!value.is_undef())
            throw_argument_error(4, "cannot be provided when argument #2 ($wrapper_or_options) is an array");
        return stream_context_set_options(resource, wrapper.as_array());
    }
    if (!name) throw_argument_error(3, "cannot be null when argument #2 ($wrapper_or_options) is a string");
    if (value.is_undef())
        throw_argument_error(4, "must be provided when argument #2 ($wrapper_or_options) is a string");
    return set_context_option(context, wrapper.as_string(), name, value), true;
}

bool stream_context_set_params(Resource* resource, Array* parameters) {
    StreamContext& context = context_in(resource);
    if (const Value callback = parameters->get("notification"_s); !callback.is_undef()) {
        std::string error;
        const Callable notifier = resolve_callback(callback, &error);
        if (!notifier) throw_argument_as("TypeError", 1, "must be an array with valid callbacks as values, {}", error);
        context.notification = callback;
        context.notifier = notifier;
    }
    const Value options = parameters->get("options"_s);
    if (!options.is_undef() && !options.is_array()) throw_type_error("Invalid stream/context parameter");
    return options.is_undef() || stream_context_set_options(resource, options.as_array());
}

ArrayRc stream_context_get_options(Resource* resource) { return context_in(resource).options; }

ArrayRc stream_context_get_params(Resource* resource) {
    const StreamContext& context = context_in(resource);
    ArrayRc parameters;
    if (!context.notification.is_null()) parameters.set("notification"_s, context.notification);
    parameters.set("options"_s, context.options);
    return parameters;
}

Rc<Resource> stream_context_create(Array* options, Array* parameters) {
    Rc<Resource> context = new_context();
    if (options) stream_context_set_options(context, options);
    if (parameters) stream_context_set_params(context, parameters);
    return context;
}

Rc<Resource> get_default(Array* options) {
    if (options) stream_context_set_options(default_context->resource, options);
    return default_context->resource;
}

constexpr BuiltinFunction functions[] = {
    function<stream_context_create>("stream_context_create(?array $options = null, ?array $params = null)"),
    function<stream_context_set_option>("stream_context_set_option($context, array|string $wrapper_or_options, ?string "
                                        "$option_name = null, mixed $value = UNKNOWN): true"),
    function<stream_context_set_options>("stream_context_set_options($context, array $options): true"),
    function<stream_context_get_options>("stream_context_get_options($stream_or_context): array"),
    function<stream_context_set_params>("stream_context_set_params($context, array $params): true"),
    function<stream_context_get_params>("stream_context_get_params($context): array"),
    function<get_default>("stream_context_get_default(?array $options = null)"),
    function<get_default>("stream_context_set_default(array $options)"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void set_context_option(StreamContext& context, String* wrapper, String* name, Value value) {
    Value& options = context.options.cell(wrapper);
    if (!options.is_array()) replace(options, ArrayRc());
    ArrayRc::in(options).set(name, value.deref());
}

Owned context_option(Resource* context, const char* wrapper, const char* name) {
    const Value options = context ? context_in(context).options->get(intern(wrapper)) : Value();
    return options.is_array() && options.as_array()->contains(intern(name)) ? options.as_array()->get(intern(name))
                                                                            : Value();
}

Resource* default_stream_context() { return default_context->resource; }

} // namespace zou
