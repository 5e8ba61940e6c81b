#include "vm/strings.h"

#include "runtime/errors.h"
#include "runtime/output.h"

#include "value/short_text.h"
#include "value/upcalls.h"

#include <charconv>
#include <span>

namespace zou {

namespace {

struct Digits {
    char buffer[20];
    std::string_view text;

    explicit Digits(int64_t number) : text(buffer, std::to_chars(buffer, std::end(buffer), number).ptr) {}
};

size_t written_size(int64_t number) {
    size_t size = number < 0 ? 2 : 1;
    while (number /= 10) ++size;
    return size;
}

} // namespace

bool try_append(Value& cell, Value tail) noexcept {
    if (!cell.is_string() || !is_joinable(tail) || cell.as_string()->size() > String::max_size / 2) return false;
    cell =
        tail.is_int() ? append_int(cell.as_string(), tail.as_int()) : append_string(cell.as_string(), tail.as_string());
    return true;
}

String* append_string(String* head, const String* tail) noexcept { return append_text(head, tail); }

String* append_int(String* head, int64_t tail) noexcept {
    String::append(head, Digits(tail).text);
    return head;
}

String* start_chain(String* head, String* tail) noexcept {
    if (head->size() > ShortText::longest || tail->size() > ShortText::longest) return concatenate(head, tail);
    String* joined = String::allocate(3 * sizeof(ShortText) - 1).leak();
    ShortText::of(head).store(joined->mutable_data());
    ShortText::of(tail).store(joined->mutable_data() + head->size());
    joined->truncate(head->size() + tail->size());
    return joined;
}

String* concatenate(String* head, String* tail) noexcept {
    if (head->size() == 0 || tail->size() == 0) return Rc<String>(head->size() == 0 ? tail : head).leak();
    return String::concat(head->view(), tail->view()).leak();
}

void echo_string(String* text, Frame* frame) noexcept {
    request.frame = frame;
    try {
        write_output(Rc<String>::adopt(text)->view());
    } catch (Unwind) {
        // It stays pending.
    }
}

String* join_rope(Value* parts, uint32_t count) noexcept {
    size_t size = 0;
    for (const Value& part : std::span(parts, count))
        size += part.is_int() ? written_size(part.as_int()) : part.as_string()->size();
    if (size > heap::largest_small_size) [[unlikely]] {
        try {
            reserve_memory(size > String::max_size ? SIZE_MAX : size);
        } catch (Unwind) {
            return Rc<String>(String::empty()).leak();
        }
    }
    String* joined = String::allocate(size).leak();
    char* end = joined->mutable_data();
    for (const Value& part : std::span(parts, count)) {
        if (part.is_int()) {
            end = std::to_chars(end, joined->mutable_data() + size, part.as_int()).ptr;
        } else {
            end = copy_bytes(end, part.as_string()->view());
            release(part.as_string());
        }
    }
    return joined;
}

} // namespace zou
