#include "syntax/ast.h"

#include "syntax/diagnostics.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::syntax {

void fail_too_deep(uint32_t line) {
    throw SourceError{SourceError::Kind::Fatal, line,
                      fmt::format("Maximum nesting depth of {} reached during compilation. Try splitting expression",
                                  Tree::max_height)};
}

void* Tree::allocate(size_t bytes) {
    constexpr size_t chunk_size = size_t{32} * 1024;
    bytes = (bytes + alignof(Node) - 1) & -alignof(Node);
    if (bytes > static_cast<size_t>(limit_ - free_)) [[unlikely]] {
        const size_t size = std::max(bytes, chunk_size);
        free_ = chunks_.emplace_back(new char[size]).get();
        limit_ = free_ + size;
    }
    return std::exchange(free_, free_ + bytes);
}

Node* Tree::make(Kind kind, uint32_t line, std::span<Node* const> parts) {
    auto* node = static_cast<Node*>(allocate(sizeof(Node) + parts.size_bytes()));
    uint32_t size = 0, height = 0;
#pragma clang loop vectorize(disable) unroll(disable) // Most nodes have two parts at most.
    for (Node* part : parts) {
        node->begin()[size++] = part;
        if (part) height = std::max<uint32_t>(height, part->height + 1);
    }
    if (height > max_height) fail_too_deep(line);
    return new (node) Node{.kind = kind, .height = static_cast<uint16_t>(height), .line = line, .size = size};
}

Node* Tree::make_literal(Value value, uint32_t line) {
    Node* node = make(Kind::Literal, line);
    node->become_literal(value);
    return node;
}

Value Tree::keep(Owned value) {
    if (!value.is_counted()) return value;
    return values_.emplace_back(std::move(value));
}

std::string_view Tree::join(std::initializer_list<std::string_view> pieces) {
    size_t size = 0;
    for (const std::string_view piece : pieces) size += piece.size();
    char* start = static_cast<char*>(allocate(size + 1));
    char* end = start;
    for (const std::string_view piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
    *end = '\0';
    return {start, size};
}

std::string_view Tree::lower(std::string_view text) {
    if (std::none_of(text.begin(), text.end(), is_upper)) return text;
    char* start = static_cast<char*>(allocate(text.size()));
    std::transform(text.begin(), text.end(), start, [](char c) { return to_lower(c); });
    return {start, text.size()};
}

} // namespace zou::syntax
