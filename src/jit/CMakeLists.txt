find_library(ASMJIT libasmjit.a REQUIRED)
zou_layer(jit ${ASMJIT})
target_compile_definitions(zou_jit PRIVATE ASMJIT_STATIC)
