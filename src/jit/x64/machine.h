// The conventions of machine code, and the stubs that all of it shares.
//
// An `Entry` gets its frame in r12, returns in rax and rdx, and preserves only rbp. Machine code keeps the frame in
// rbp. rax, rdx, xmm14 and xmm15 are scratch registers; the allocator has the rest.
#pragma once

#include "jit/register_allocator.h"

#include <asmjit/x86.h>
#include <string_view>

namespace zou::jit::x64 {

using namespace asmjit::x86;

/// The allocator numbers xmm registers from here.
constexpr uint32_t first_float_register = 16;
constexpr RegisterFile register_file{.words = 0xffca, .floats = 0x3fffu << first_float_register, .kept_by_c = 0xf008};

/// A stub saves register `n` at offset `8 * n`. The caller's stack slots start this far from there.
constexpr int32_t saved_area_size = 32 * 8 + 16;

/// The call of a stub is followed by `test eax, EXIT`, which does no harm and tells the stub the site's `Exit`.
struct Stubs {
    const void* exit;
    /// Frees the value in rax. Only the second keeps the xmm registers.
    const void* destroy[2];
    const void* poll;
    std::span<const std::byte> code;
};

const Stubs& stubs();

/// An assembler whose code goes to the next free address.
class CodeBuffer {
public:
    CodeBuffer();

    Assembler& assembler() { return assembler_; }
    std::byte* address_of(asmjit::Label label) const { return start_ + holder_.labelOffset(label); }
    /// Returns the code, which is empty if it could not be installed.
    std::span<const std::byte> install(std::string_view name);

private:
    struct Errors : asmjit::ErrorHandler {
        bool any = false;
        void handleError(asmjit::Error, const char*, asmjit::BaseEmitter*) override { any = true; }
    };

    std::byte* start_;
    Errors errors_;
    asmjit::CodeHolder holder_;
    Assembler assembler_;
};

template <class T> uint64_t address(T* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

} // namespace zou::jit::x64
