// What the readers and writers of the three formats share. All of it throws `Failure`.
#pragma once

#include "ext/phar/archive.h"

#include <cstring>
#include <utility>

namespace zou::phar {

/// Takes fields off the front of some bytes. Numbers are little-endian.
class Fields {
public:
    Fields(std::string_view bytes, std::string complaint) : rest(bytes), complaint_(std::move(complaint)) {}

    std::string_view take(size_t size) {
        if (size > rest.size()) throw Failure{complaint_};
        return std::exchange(rest, rest.substr(size)).substr(0, size);
    }
    template <class Number = uint32_t> Number number() {
        Number number;
        std::memcpy(&number, take(sizeof number).data(), sizeof number);
        return number;
    }
    /// Bytes that follow their count.
    std::string_view counted() { return take(number()); }

    std::string_view rest;

private:
    std::string complaint_;
};

template <class Number = uint32_t> void append_numbers(std::string& out, auto... values) {
    for (const Number number : {static_cast<Number>(values)...})
        out.append(reinterpret_cast<const char*>(&number), sizeof number);
}
inline void append_counted(std::string& out, std::string_view bytes) {
    append_numbers(out, bytes.size());
    out += bytes;
}

uint32_t crc_of(std::string_view bytes);
/// With gzip, only a whole file has a header.
std::string compress(std::string_view bytes, Compression compression, bool is_whole_file);
/// Nothing if the bytes are damaged, or stand for more than `most`.
std::optional<std::string> uncompress(std::string_view bytes, Compression compression, bool is_whole_file, size_t most);

/// Zero if it varies, as it does with a key.
size_t signature_size(uint32_t kind);
bool has_valid_signature(const Archive& archive, std::string_view signed_bytes);
void sign(Archive& archive, std::string_view bytes);

/// For readers, which meet any name.
void add_entry(Archive& archive, std::string_view name, Entry entry);

// Tar and zip keep these in files of the magic folder.
constexpr std::string_view signature_file = ".phar/signature.bin", stub_file = ".phar/stub.php",
                           alias_file = ".phar/alias.txt";
void check_signature_file(Archive& archive, std::string_view content, std::string_view signed_bytes);
Entry make_signature_file(Archive& archive, std::string_view signed_bytes);

void read_phar(Archive& archive, const Bytes& file);
void read_tar(Archive& archive, const Bytes& file);
void read_zip(Archive& archive, const Bytes& file);
std::string write_phar(Archive& archive);
std::string write_tar(Archive& archive);
std::string write_zip(Archive& archive);

} // namespace zou::phar
