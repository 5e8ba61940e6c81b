#pragma once

#define ZOU_INLINE [[gnu::always_inline]] inline
#define ZOU_COLD [[gnu::cold, gnu::noinline]]

/// The convention of interpreter handlers and machine code: the callee preserves only rbp.
#define ZOU_VM_CALL __attribute__((preserve_none))

#if __has_feature(address_sanitizer)
#define ZOU_SANITIZED 1
#define ZOU_SANITIZED_OR(condition) ((condition) || true)
#else
#define ZOU_SANITIZED 0
#define ZOU_SANITIZED_OR(condition) condition
#endif
