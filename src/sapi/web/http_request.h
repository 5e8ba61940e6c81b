// Reading an HTTP/1.1 request as its bytes arrive.
#pragma once

#include "runtime/exchange.h"

#include <memory>

namespace zou::sapi {

struct HttpRequest {
    std::string method, target, version, body;
    Exchange::Pairs headers; ///< Those with one name are joined.
    bool has_known_method = true;
};

class HttpRequestReader {
public:
    enum class State : uint8_t { Incomplete, AwaitsContinue, Complete, Malformed, HeadTooLarge, BodyTooLarge };

    HttpRequestReader();
    ~HttpRequestReader();

    /// `AwaitsContinue` comes once at most, and is otherwise like `Incomplete`.
    State read(std::string_view bytes);
    HttpRequest take();

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
};

} // namespace zou::sapi
