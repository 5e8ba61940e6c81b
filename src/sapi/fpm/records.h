// The FastCGI 1.0 protocol, for a responder that takes one request at a time.
#pragma once

#include "runtime/exchange.h"
#include "sapi/web/sockets.h"

#include <optional>

namespace zou::sapi::fpm {

class RecordStream {
public:
    enum class Output : uint8_t { Response = 6, Errors = 7 };

    explicit RecordStream(Connection connection) : connection_(std::move(connection)) {}

    int socket() const { return connection_.socket(); }
    /// The variables of the next request. Nothing if the client has gone, or breaks the protocol.
    std::optional<Exchange::Pairs> start_request();
    /// Zero at the end.
    size_t read_body(std::span<char> into);
    void write(Output output, std::string_view bytes);
    /// False once the client has gone.
    bool flush();
    /// Unless the client has asked to keep the connection, it is closed.
    void end_request();

    bool is_open() const { return static_cast<bool>(connection_); }
    size_t unsent_size() const { return unsent_.size(); }
    bool has_unread() const { return position_ < received_.size(); }

private:
    struct Record {
        uint8_t type;
        uint16_t request;
        std::string_view content; ///< Valid until the next record is read.
    };

    bool receive_at_least(size_t size);
    std::optional<Record> next_record();
    std::optional<Record> next_record_of_request();
    void put_record(uint8_t type, uint16_t request, std::string_view content);
    void put_end(uint16_t request, char protocol_status);

    Connection connection_;
    std::string received_, unsent_;
    size_t position_ = 0;
    size_t open_record_ = std::string::npos; ///< Where in `unsent_` the last record starts, if it can still grow.
    std::string_view unread_body_;
    uint16_t request_ = 0;
    bool keeps_connection_ = false, has_body_ended_ = false, has_failed_ = false, has_written_errors_ = false;
};

} // namespace zou::sapi::fpm
