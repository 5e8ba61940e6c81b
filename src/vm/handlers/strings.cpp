// Joining strings, and the other simple operations on values.
#include "vm/strings.h"

#include "runtime/conversions.h"
#include "vm/handlers/handler.h"

namespace zou::handlers {

namespace {

using enum Opcode;

struct Concat {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        const Value left = load<a>(frame, at->op1), right = load<b>(frame, at->op2);
        if (!is_joinable(left) || !is_joinable(right)) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        Value joined;
        if (a != Tmp && left.is_string() && right.is_string()) {
            joined = concatenate(left.as_string(), right.as_string());
        } else {
            joined = left.is_int() ? String::from_int(left.as_int()).leak() : own<a>(left);
            try_append(joined, right);
        }
        drop<b>(frame, at, right);
        slot_at(frame, at->result) = joined;
        ZOU_NEXT();
    }
};

struct RopePart {
    template <Kind kind> static ZOU_HANDLER(run) {
        const Value part = load<kind>(frame, at->op2);
        if (!part.is_string() && !part.is_int()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        slot_at(frame, at->result) = own<kind>(part);
        ZOU_NEXT();
    }
};

struct RopeEnd {
    template <Kind kind> static ZOU_HANDLER(run) {
        const Value part = load<kind>(frame, at->op2);
        if (!part.is_string() && !part.is_int()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        Value* parts = &slot_at(frame, at->op1);
        parts[at->extended] = own<kind>(part);
        request.frame = frame;
        frame->at = at;
        slot_at(frame, at->result) = join_rope(parts, at->extended + 1);
        ZOU_NEXT_UNLESS_THROWN(1);
    }
};

template <Tag tag> struct Size {
    template <Kind kind> static ZOU_HANDLER(run) {
        const Value value = load<kind>(frame, at->op1);
        if (value.tag != tag) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        slot_at(frame, at->result) = tag == Tag::String ? value.as_string()->size() : value.as_array()->size();
        drop<kind>(frame, at, value);
        ZOU_NEXT_UNLESS_THROWN(1);
    }
};

ZOU_HANDLER(get_class) {
    const Value value = load<Cv>(frame, at->op1);
    if (!value.is_object()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(value.as_object()->klass->name);
    ZOU_NEXT();
}

struct Echo {
    template <Kind kind> static ZOU_HANDLER(run) {
        const Value text = load<kind>(frame, at->op1);
        if (!text.is_string()) ZOU_PASS_TO(run_in_full);
        frame->at = at;
        echo_string(own<kind>(text).as_string(), frame);
        ZOU_NEXT_UNLESS_THROWN(1);
    }
};

struct Cast {
    template <Kind kind> static ZOU_HANDLER(run) {
        const Value value = load<kind>(frame, at->op1);
        const auto target = static_cast<Tag>(at->extended);
        Value& result = slot_at(frame, at->result);
        if (value.tag == target) {
            result = own<kind>(value);
        } else if (value.is_int() && target == Tag::Float) {
            result = static_cast<double>(value.as_int());
        } else if (value.is_int() && target == Tag::String) {
            result = String::from_int(value.as_int()).leak();
        } else {
            ZOU_PASS_TO(run_in_full);
        }
        ZOU_NEXT();
    }
};

} // namespace

Handler for_string(const Instruction* at) {
    switch (at->opcode) {
    case CONCAT:
    case FAST_CONCAT: return specialise<Concat>(at->op1_kind, at->op2_kind);
    case ROPE_INIT:
    case ROPE_ADD: return specialise<RopePart>(at->op2_kind);
    case ROPE_END: return specialise<RopeEnd>(at->op2_kind);
    case STRLEN: return specialise<Size<Tag::String>>(at->op1_kind);
    case COUNT: return specialise<Size<Tag::Array>>(at->op1_kind);
    case GET_CLASS: return at->op1_kind == Cv ? get_class : nullptr;
    case ECHO: return specialise<Echo>(at->op1_kind);
    case CAST: return specialise<Cast>(at->op1_kind);
    default: return nullptr;
    }
}

} // namespace zou::handlers
