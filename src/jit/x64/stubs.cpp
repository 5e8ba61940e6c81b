#include "base/sanitizers.h"
#include "jit/code_memory.h"
#include "jit/probes.h"
#include "jit/x64/machine.h"

#include <cassert>

namespace zou::jit::x64 {

namespace {

constexpr int32_t own_area_size = saved_area_size - 8; // The return address is the rest.

template <class Visit> void for_each_register(RegisterSet set, Visit visit) {
    for (; set; set &= set - 1) visit(static_cast<uint32_t>(std::countr_zero(set)));
}

void save(Assembler& a, RegisterSet set) {
    a.sub(rsp, own_area_size);
    for_each_register(set, [&](uint32_t n) {
        const Mem place = qword_ptr(rsp, static_cast<int32_t>(8 * n));
        n < first_float_register ? a.mov(place, gpq(n)) : a.movsd(place, xmm(n - first_float_register));
    });
}

void restore_and_return(Assembler& a, RegisterSet set) {
    for_each_register(set & ~register_file.kept_by_c, [&](uint32_t n) {
        const Mem place = qword_ptr(rsp, static_cast<int32_t>(8 * n));
        n < first_float_register ? a.mov(gpq(n), place) : a.movsd(xmm(n - first_float_register), place);
    });
    a.add(rsp, own_area_size);
    a.ret();
}

/// Passes the root frame, the site's exit and the saved registers.
template <class Function> void call_with_site(Assembler& a, Function* function) {
    a.mov(rdi, rbp);
    a.mov(rsi, qword_ptr(rsp, own_area_size));
    a.mov(esi, dword_ptr(rsi, 1));
    a.mov(rdx, rsp);
    a.call(address(function));
}

void emit_leave(Assembler& a) {
    call_with_site(a, rebuild_frames);
    a.mov(r13, qword_ptr(rsp, own_area_size));
    a.mov(r13d, dword_ptr(r13, 1));
    a.lea(rsp, ptr(rsp, rax, 0, saved_area_size));
    a.mov(r12, rbp);
    a.pop(rbp);
    a.jmp(address(continue_after_exit));
}

void emit_destroy(Assembler& a, RegisterSet set) {
    // A small string only goes on its free list.
    const asmjit::Label general = a.newLabel();
    if (sanitizers::are_on) a.short_().jmp(general);
    a.cmp(byte_ptr(rax, offsetof(Counted, kind)), static_cast<int>(Tag::String));
    a.short_().jne(general);
    a.movzx(edx, byte_ptr(rax, offsetof(Counted, size_class)));
    a.dec(edx);
    a.cmp(edx, heap::reference_class - 1);
    a.short_().jae(general);
    const Mem list = qword_ptr(address(heap::free_lists + 1), rdx, 3);
    a.movq(xmm15, list);
    a.movq(qword_ptr(rax), xmm15);
    a.mov(list, rax);
    a.ret();

    a.bind(general);
    save(a, set);
    a.mov(rcx, rax);
    call_with_site(a, destroy_from_machine_code);
    restore_and_return(a, set);
}

Stubs make_stubs() {
    constexpr RegisterSet all = register_file.words | register_file.floats;
    CodeBuffer buffer;
    Assembler& a = buffer.assembler();
    const auto start = [&] {
        const asmjit::Label label = a.newLabel();
        a.align(asmjit::AlignMode::kCode, 16);
        a.bind(label);
        return buffer.address_of(label);
    };
    const asmjit::Label leave = a.newLabel();
    Stubs made{};

    made.exit = start();
    save(a, all);
    a.bind(leave);
    emit_leave(a);

    made.destroy[0] = start();
    emit_destroy(a, register_file.words);
    made.destroy[1] = start();
    emit_destroy(a, all);

    made.poll = start();
    save(a, all);
    call_with_site(a, poll_from_machine_code);
    a.test(al, al);
    a.jz(leave);
    restore_and_return(a, all);

    made.code = buffer.install("zou stubs");
    return made;
}

} // namespace

const Stubs& stubs() {
    static const Stubs instance = make_stubs();
    return instance;
}

CodeBuffer::CodeBuffer() : start_(next_code_address()) {
    holder_.init(asmjit::Environment::host(), address(start_));
    holder_.setErrorHandler(&errors_);
    holder_.attach(&assembler_);
}

std::span<const std::byte> CodeBuffer::install(std::string_view name) {
    assert(!errors_.any);
    if (errors_.any || holder_.relocateToBase(address(start_)) != asmjit::kErrorOk) return {};
    const asmjit::CodeBuffer& text = holder_.textSection()->buffer();
    if (!install_code({reinterpret_cast<const std::byte*>(text.data()), text.size()}, name)) return {};
    return {start_, text.size()};
}

} // namespace zou::jit::x64

zou::jit::SharedCode zou::jit::shared_code() {
    const x64::Stubs& stubs = x64::stubs();
    return {stubs.code,
            x64::own_area_size,
            {{stubs.exit, "exit_to_interpreter"},
             {stubs.destroy[0], "free_value"},
             {stubs.destroy[1], "free_value_keeping_floats"},
             {stubs.poll, "attend_to_interrupts"}}};
}
