#include "base/build_id.h"

#include <cstdlib>
#include <elf.h>
#include <span>

extern "C" const Elf64_Ehdr __ehdr_start;

namespace zou {

std::string_view build_id() {
    const auto* segments = reinterpret_cast<const char*>(&__ehdr_start) + __ehdr_start.e_phoff;
    for (const Elf64_Phdr& segment : std::span(reinterpret_cast<const Elf64_Phdr*>(segments), __ehdr_start.e_phnum)) {
        if (segment.p_type != PT_NOTE) continue;
        const auto aligned = [&](uintptr_t address) { return (address + segment.p_align - 1) & -segment.p_align; };
        for (uintptr_t next = segment.p_vaddr; next < segment.p_vaddr + segment.p_memsz;) {
            const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(next);
            const uintptr_t content = aligned(next + sizeof note + note.n_namesz);
            if (note.n_type == NT_GNU_BUILD_ID) return {reinterpret_cast<const char*>(content), note.n_descsz};
            next = aligned(content + note.n_descsz);
        }
    }
    std::abort(); // The build passes --build-id.
}

} // namespace zou
