#include "base/out_of_memory.h"

#include <cstdio>
#include <cstdlib>

namespace zou {

void die_out_of_memory() {
    std::fputs("PHP Fatal error:  Out of memory: the system refused memory or address space\n", stderr);
    std::exit(255);
}

} // namespace zou
