#include "sapi/fpm/records.h"

#include <algorithm>

namespace zou::sapi::fpm {

namespace {

enum RecordType : uint8_t { Begin = 1, Abort, End, Parameters, Input, GetValues = 9, Values, UnknownType };
enum ProtocolStatus : char { Complete, CannotMultiplex, UnknownRole = 3 };

constexpr size_t header_size = 8, largest_content = 0xffff, most_parameter_bytes = 1 << 20;
constexpr char version = 1, responder = 1, keep_connection = 1;

size_t big_endian(std::string_view bytes) {
    size_t number = 0;
    for (const unsigned char byte : bytes) number = number << 8 | byte;
    return number;
}

/// A length takes one byte, or four if the first has its top bit set.
std::optional<size_t> take_length(std::string_view& rest) {
    const size_t width = !rest.empty() && (rest[0] & 0x80) ? 4 : 1;
    if (rest.size() < width) return std::nullopt;
    const size_t length = big_endian(rest.substr(0, width)) & INT32_MAX;
    rest.remove_prefix(width);
    return length;
}

std::optional<Exchange::Pairs> decode_pairs(std::string_view rest) {
    Exchange::Pairs pairs;
    pairs.reserve(32);
    while (!rest.empty()) {
        const std::optional<size_t> name = take_length(rest), value = take_length(rest);
        if (!name || !value || *name + *value > rest.size()) return std::nullopt;
        pairs.emplace_back(rest.substr(0, *name), rest.substr(*name, *value));
        rest.remove_prefix(*name + *value);
    }
    return pairs;
}

} // namespace

bool RecordStream::receive_at_least(size_t size) {
    while (received_.size() - position_ < size) {
        char block[1 << 16];
        const size_t count = connection_.receive(block);
        if (count == 0) return false;
        received_.erase(0, std::exchange(position_, 0)).append(block, count);
    }
    return true;
}

std::optional<RecordStream::Record> RecordStream::next_record() {
    if (!receive_at_least(header_size) || received_[position_] != version) return std::nullopt;
    const auto field = [this](size_t offset, size_t size) {
        return std::string_view(received_).substr(position_ + offset, size);
    };
    const size_t size = big_endian(field(4, 2)), whole = header_size + size + big_endian(field(6, 1));
    if (!receive_at_least(whole)) return std::nullopt;
    const Record record{static_cast<uint8_t>(big_endian(field(1, 1))), static_cast<uint16_t>(big_endian(field(2, 2))),
                        field(header_size, size)};
    position_ += whole;
    return record;
}

/// Answers the records that ask about the server, or for a second request at once.
std::optional<RecordStream::Record> RecordStream::next_record_of_request() {
    while (const std::optional<Record> record = next_record()) {
        if (record->request != 0 && (record->request == request_ || request_ == 0)) return record;
        if (record->request != 0) {
            if (record->type == Begin) put_end(record->request, CannotMultiplex);
        } else if (record->type == GetValues) {
            put_record(Values, 0,
                       "\x0f\x01"
                       "FCGI_MPXS_CONNS0");
        } else {
            put_record(UnknownType, 0, std::string(1, static_cast<char>(record->type)).append(7, '\0'));
        }
        if (!flush()) break;
    }
    return std::nullopt;
}

std::optional<Exchange::Pairs> RecordStream::start_request() {
    request_ = 0;
    std::optional<Record> record = next_record_of_request();
    if (!record || record->type != Begin || record->content.size() != 8) return std::nullopt;
    if (big_endian(record->content.substr(0, 2)) != responder)
        return put_end(record->request, UnknownRole), flush(), std::nullopt;
    request_ = record->request;
    keeps_connection_ = record->content[2] & keep_connection;
    has_body_ended_ = has_written_errors_ = false;

    std::string encoded;
    while ((record = next_record_of_request()) && record->type == Parameters &&
           encoded.size() <= most_parameter_bytes) {
        if (record->content.empty()) return decode_pairs(encoded);
        encoded += record->content;
    }
    return std::nullopt;
}

size_t RecordStream::read_body(std::span<char> into) {
    if (unread_body_.empty() && !has_body_ended_) {
        const std::optional<Record> record = next_record_of_request();
        const bool is_input = record && record->type == Input;
        if (is_input) unread_body_ = record->content;
        keeps_connection_ &= is_input;
        has_body_ended_ = unread_body_.empty();
    }
    const size_t count = unread_body_.copy(into.data(), into.size());
    unread_body_.remove_prefix(count);
    return count;
}

void RecordStream::put_record(uint8_t type, uint16_t request, std::string_view content) {
    const auto byte = [](size_t bits) { return static_cast<char>(bits); };
    open_record_ = content.empty() ? std::string::npos : unsent_.size();
    unsent_.append({version, byte(type), byte(request >> 8), byte(request), byte(content.size() >> 8),
                    byte(content.size()), 0, 0});
    unsent_ += content;
}

void RecordStream::put_end(uint16_t request, char protocol_status) {
    const char content[8] = {0, 0, 0, 0, protocol_status};
    put_record(End, request, {content, sizeof content});
}

void RecordStream::write(Output output, std::string_view bytes) {
    has_written_errors_ |= output == Output::Errors;
    const size_t grown = unsent_.size() + bytes.size() - open_record_ - header_size;
    if (open_record_ != std::string::npos && unsent_[open_record_ + 1] == static_cast<char>(output) &&
        grown <= largest_content) {
        unsent_[open_record_ + 4] = static_cast<char>(grown >> 8);
        unsent_[open_record_ + 5] = static_cast<char>(grown);
        unsent_ += bytes;
        return;
    }
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), largest_content)))
        put_record(static_cast<uint8_t>(output), request_, bytes.substr(0, largest_content));
}

bool RecordStream::flush() {
    has_failed_ = has_failed_ || !connection_.send(unsent_);
    unsent_.clear();
    open_record_ = std::string::npos;
    return !has_failed_;
}

void RecordStream::end_request() {
    // Closing with input unread would reset the connection, and lose the response.
    for (char ignored[1 << 14]; !has_failed_ && read_body(ignored);) {
    }
    if (has_written_errors_) put_record(static_cast<uint8_t>(Output::Errors), request_, {});
    put_record(static_cast<uint8_t>(Output::Response), request_, {});
    put_end(request_, Complete);
    if (!flush() || !keeps_connection_) connection_ = {};
}

} // namespace zou::sapi::fpm
