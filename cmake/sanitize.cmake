# With ZOU_SANITIZE, one build serves the sanitizers and the fuzzers.
if(ZOU_SANITIZE)
  # `function` reads the bytes before a callee, which machine code does not have. The others cost a check at nearly
  # every access, for faults that the address sanitizer or the processor finds anyway. ICU checks the numbers
  # that programs give for its enums, and the compiler assumes no range without -fstrict-enums.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr,null,alignment,object-size,enum)
  # zou measures its stacks by address, so variables must stay on them. Checks as calls are quicker to compile.
  add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -fno-omit-frame-pointer
                      -fsanitize-address-use-after-return=never -fsanitize-address-outline-instrumentation)
  add_link_options(${sanitizers})
endif()
