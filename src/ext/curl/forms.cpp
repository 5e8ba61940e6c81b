// Posting arrays as multipart/form-data, with the classes that stand for files in them.
#include "ext/c_callbacks.h"
#include "ext/curl/easy.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"

#include <deque>

namespace zou::curl {

namespace {

/// A file that is read while it is sent. It is opened as often as it is sent.
struct Upload {
    std::string url;
    Rc<Resource> stream;

    bool open() {
        return stream ? stream->data != nullptr
                      : (stream = open_stream({.url = url, .mode = "rb", .is_quiet = true})) != nullptr;
    }

    static size_t read(char* room, size_t unit, size_t units, void* state) {
        Upload& self = *static_cast<Upload*>(state);
        size_t count = CURL_READFUNC_ABORT;
        run_callback([&] {
            StringBuilder bytes;
            if (self.open() && stream_of(Rc(self.stream)).read(bytes, unit * units))
                count = bytes.view().copy(room, unit * units);
        });
        return count;
    }

    static int rewind(void* state, curl_off_t offset, int origin) {
        const auto start_anew = [&] { static_cast<Upload*>(state)->stream = nullptr; };
        return offset == 0 && origin == SEEK_SET && run_callback(start_anew) ? CURL_SEEKFUNC_OK
                                                                             : CURL_SEEKFUNC_CANTSEEK;
    }
};

class Form {
public:
    explicit Form(CURL* handle) : mime_(curl_mime_init(handle)) {}
    Form(const Form&) = delete;
    Form& operator=(const Form&) = delete;
    ~Form() { curl_mime_free(mime_); }

    curl_mime* mime() const { return mime_; }

    /// False after a warning.
    bool add(const String* name, Value value) {
        if (instance_of(value, builtin_class<"CURLFile">())) return add_file(name, value.as_object());
        if (instance_of(value, builtin_class<"CURLStringFile">())) {
            const Rc<String> file_name = field(value.as_object(), "postname"_s),
                             type = field(value.as_object(), "mime"_s);
            return describe(add_text(name, field(value.as_object(), "data"_s)), file_name, type), true;
        }
        const ArrayRc values = value.is_array() ? ArrayRc(value.as_array()) : to_array_of_one(value);
        for (const auto entry : *values) add_text(name, to_string(entry.value));
        return true;
    }

private:
    static Rc<String> field(Object* file, String* name) {
        return to_string(read_property(file, name, file->klass, false));
    }

    static void describe(curl_mimepart* part, const String* file_name, const String* type) {
        curl_mime_filename(part, file_name->data());
        curl_mime_type(part, type->data());
    }

    curl_mimepart* add_part(const String* name) {
        curl_mimepart* part = curl_mime_addpart(mime_);
        return curl_mime_name(part, name->data()), part;
    }

    curl_mimepart* add_text(const String* name, const String* text) {
        curl_mimepart* part = add_part(name);
        return curl_mime_data(part, text->data(), text->size()), part;
    }

    bool add_file(const String* name, Object* file) {
        const Rc<String> path = field(file, "name"_s), type = field(file, "mime"_s),
                         file_name = field(file, "postname"_s);
        if (!may_use_path(path->view())) return false;
        Upload& upload = uploads_.emplace_back(std::string(path->view()));
        struct stat about{};
        const bool has_size = upload.open() && stream_of(upload.stream).status(about) && S_ISREG(about.st_mode) &&
                              about.st_size > 0 && stream_of(upload.stream).read_filters.empty();
        curl_mimepart* part = add_part(name);
        curl_mime_data_cb(part, has_size ? about.st_size : -1, Upload::read, Upload::rewind, nullptr, &upload);
        return describe(part, file_name->size() ? file_name : path,
                        type->size() ? type.get() : "application/octet-stream"_s),
               true;
    }

    curl_mime* mime_;
    std::deque<Upload> uploads_;
};

template <StringLiteral name> Owned get(Object* file) {
    return read_property(file, operator""_s < name>(), file->klass, false);
}
template <StringLiteral name> void set(Object* file, String* text) {
    write_property(file, operator""_s < name>(), text, file->klass, true);
}

void construct_file(Object* file, Path path, String* type, String* file_name) {
    set<"name">(file, String::make(path));
    if (type) set<"mime">(file, type);
    if (file_name) set<"postname">(file, file_name);
}

Rc<Object> create_file(Path path, String* type, String* file_name) {
    Rc<Object> file = instantiate(builtin_class<"CURLFile">());
    return construct_file(file, path, type, file_name), file;
}

void construct_string_file(Object* file, String* data, String* file_name, String* type) {
    set<"data">(file, data), set<"postname">(file, file_name), set<"mime">(file, type);
}

constexpr BuiltinFunction functions[] = {
    function<create_file>(
        "curl_file_create(string $filename, ?string $mime_type = null, ?string $posted_filename = null): CURLFile"),
};
constexpr BuiltinFunction file_methods[] = {
    method<construct_file>("__construct(string $filename, ?string $mime_type = null, ?string $posted_filename = null)"),
    method<get<"name">>("getFilename(): tentative string"),
    method<get<"mime">>("getMimeType(): tentative string"),
    method<get<"postname">>("getPostFilename(): tentative string"),
    method<set<"mime">>("setMimeType(string $mime_type): tentative void"),
    method<set<"postname">>("setPostFilename(string $posted_filename): tentative void"),
};
constexpr const char* file_properties[] = {"public string $name = \"\"", "public string $mime = \"\"",
                                           "public string $postname = \"\""};
constexpr BuiltinFunction string_file_methods[] = {
    method<construct_string_file>(
        "__construct(string $data, string $postname, string $mime = \"application/octet-stream\")"),
};
constexpr const char* string_file_properties[] = {"public string $data", "public string $postname",
                                                  "public string $mime"};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class CURLFile").with(file_methods).with(file_properties).with(modifier::not_serializable),
    BuiltinClass("class CURLStringFile").with(string_file_methods).with(string_file_properties),
};
ZOU_BUILTINS("curl", .functions = functions, .classes = classes);

} // namespace

CURLcode post_form(Easy& easy, Array* fields) {
    const auto form = std::make_shared<Form>(easy.handle);
    for (const auto [name, value] : *fields) {
        if (!form->add(to_string(name.to_value()), Owned(value.deref()))) return CURLE_READ_ERROR;
    }
    // The library would let go of the parts that it is in the middle of.
    if (easy.running_callbacks && easy.options.lent.contains(CURLOPT_MIMEPOST)) return CURLE_BAD_FUNCTION_ARGUMENT;
    easy.options.form = fields;
    return easy.lend(CURLOPT_MIMEPOST, form->mime(), form);
}

} // namespace zou::curl
