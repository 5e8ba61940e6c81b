#include "ext/shared_library.h"

#include "runtime/errors.h"

#include <dlfcn.h>

namespace zou {

void* find_in_shared_library(const char* file, const char* name) {
    void* library = dlopen(file, RTLD_LAZY);
    void* address = library ? dlsym(library, name) : nullptr;
    if (!address) throw_error("Cannot load {}", dlerror());
    return address;
}

/// As cmake/stubs.cpp.in lays it out.
struct Import {
    void* target;
    const char* file;
    const char* name;
};

extern "C" [[gnu::used]] void* zou_bind(Import* import) {
    return import->target = find_in_shared_library(import->file, import->name);
}

/// Binds the `Import` in r11 and goes on to its target, with all the registers that may hold arguments as they were.
extern "C" [[gnu::naked, gnu::used]] void zou_bind_and_jump() {
    asm(R"(
        .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
        push %\register
        .endr
        sub $128, %rsp
        .cfi_adjust_cfa_offset 184
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
        movups %xmm\number, 16 * \number(%rsp)
        .endr
        mov %r11, %rdi
        call zou_bind
        mov %rax, %r11
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7
        movups 16 * \number(%rsp), %xmm\number
        .endr
        add $128, %rsp
        .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop %\register
        .endr
        .cfi_adjust_cfa_offset -184
        jmp *%r11
    )");
}

} // namespace zou
