#include "compiler/unit_writer.h"

#include "base/address_space.h"
#include "base/out_of_memory.h"
#include "base/permanent.h"
#include "syntax/diagnostics.h"
#include "value/array.h"
#include "value/interning.h"

#include <sys/mman.h>

namespace zou::compiler {

namespace {

const size_t largest_unit = affordable(size_t{1} << 30);
/// Scratch pages beyond this are given back after each unit.
constexpr size_t retained_scratch = size_t{1} << 20;

char* scratch_memory() {
    static constinit void* memory = nullptr;
    if (!memory)
        memory =
            mmap(nullptr, largest_unit, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) die_out_of_memory();
    return static_cast<char*>(memory);
}

} // namespace

UnitWriter::UnitWriter() : start_(scratch_memory()), unit_(&make<Unit>()) {}

void* UnitWriter::allocate(size_t bytes, size_t alignment) {
    const size_t offset = (size_ + alignment - 1) & -alignment;
    if (offset + bytes > largest_unit) [[unlikely]]
        throw syntax::SourceError{syntax::SourceError::Kind::Fatal, 0,
                                  "The compiled script exceeds the limit of " + std::to_string(largest_unit >> 20) +
                                      " MiB"};
    size_ = offset + bytes;
    return start_ + offset;
}

void UnitWriter::write(RelativeText& field, std::string_view text) { write_once(field, text, interning_hash(text)); }

void UnitWriter::write_once(RelativeText& field, std::string_view text, uint32_t hash) {
    if (text.empty()) return;
    Text& recent = recent_texts_[hash % recent_texts_.size()];
    if (std::string_view(start_ + recent.offset, recent.size) != text) {
        auto* bytes = static_cast<char*>(allocate(text.size() + 1, 1));
        *copy_bytes(bytes, text) = '\0';
        recent = {static_cast<uint32_t>(bytes - start_), static_cast<uint32_t>(text.size())};
    }
    field = {start_ + recent.offset, text.size()};
}

void UnitWriter::write(RelativeList<RelativeText>& list, const std::vector<std::string_view>& texts) {
    const std::string_view* text = texts.data();
    for (RelativeText& field : resize(list, texts.size())) write(field, *text++);
}

void UnitWriter::write(Literal& literal, Value value) {
    switch (value.tag) {
    case Tag::Null: literal.kind = Literal::Kind::Null; return;
    case Tag::Bool: literal.kind = Literal::Kind::Bool; break;
    case Tag::Int: literal.kind = Literal::Kind::Int; break;
    case Tag::Float: literal.kind = Literal::Kind::Float; break;
    case Tag::String:
        literal.kind = Literal::Kind::String;
        literal.hash = interning_hash(value.as_string()->view());
        return write_once(literal.text, value.as_string()->view(), literal.hash);
    case Tag::Array: {
        literal.kind = Literal::Kind::Array;
        Literal* element = resize(literal.elements, size_t{2} * value.as_array()->size()).data();
        for (const Array::Entry entry : *value.as_array()) {
            write(*element++, entry.key.to_value());
            write(*element++, entry.value);
        }
        return;
    }
    default: return;
    }
    literal.bits = value.bits;
}

void UnitWriter::write(Literal& literal, const ConstantValue& constant) {
    if (constant.initializer) {
        literal.kind = Literal::Kind::Deferred;
        *new (&literal.initializer) Relative<FunctionDef> = constant.initializer;
        write(literal.text, constant.text);
    } else if (!constant.attributes.empty()) {
        literal.kind = Literal::Kind::Attributes;
        literal.attributes = constant.attributes;
    } else {
        write(literal, constant.value);
    }
}

const Unit* UnitWriter::publish() {
    unit_->size = static_cast<uint32_t>(size_);
    const void* copy = std::memcpy(allocate_permanent(size_), start_, size_);
    if (size_ > retained_scratch) madvise(start_ + retained_scratch, size_ - retained_scratch, MADV_DONTNEED);
    return static_cast<const Unit*>(copy);
}

} // namespace zou::compiler
