#include "sapi/web/http_request.h"

#include "base/ascii.h"

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace zou::sapi {

namespace http = boost::beast::http;

namespace {

constexpr uint32_t largest_head = 80 << 10;
constexpr uint64_t largest_body = uint64_t{1} << 30;

} // namespace

struct HttpRequestReader::Parser {
    http::request_parser<http::string_body> message;
    std::string unread;
};

HttpRequestReader::HttpRequestReader() : parser_(std::make_unique<Parser>()) {
    parser_->message.header_limit(largest_head);
    parser_->message.body_limit(largest_body);
}

HttpRequestReader::~HttpRequestReader() = default;

HttpRequestReader::State HttpRequestReader::read(std::string_view bytes) {
    auto& [message, unread] = *parser_;
    const bool had_head = message.is_header_done();
    unread += bytes;
    boost::beast::error_code error;
    try {
        while (!error && !message.is_done() && !unread.empty())
            unread.erase(0, message.put(boost::asio::buffer(unread), error));
    } catch (const std::length_error&) {
        return State::HeadTooLarge;
    }
    if (error == http::error::header_limit || unread.size() > 2 * largest_head) return State::HeadTooLarge;
    if (error == http::error::body_limit) return State::BodyTooLarge;
    if (error && error != http::error::need_more) return State::Malformed;
    if (message.is_done()) return State::Complete;
    const bool asks = !had_head && message.is_header_done() &&
                      boost::beast::iequals(message.get()[http::field::expect], "100-continue");
    return asks ? State::AwaitsContinue : State::Incomplete;
}

HttpRequest HttpRequestReader::take() {
    http::request<http::string_body> message = parser_->message.release();
    HttpRequest request{std::string(message.method_string()), std::string(message.target()),
                        message.version() == 10 ? "HTTP/1.0" : "HTTP/1.1", std::move(message.body())};
    request.has_known_method = message.method() != http::verb::unknown || request.method == "QUERY";
    // The parser keeps fields with one name together.
    for (const auto& field : message) {
        std::string name(field.name_string()), value(field.value());
        if (!request.headers.empty() && equals_ignoring_case(request.headers.back().first, name)) {
            request.headers.back().second += (field.name() == http::field::cookie ? "; " : ", ") + value;
        } else {
            request.headers.emplace_back(std::move(name), std::move(value));
        }
    }
    return request;
}

} // namespace zou::sapi
