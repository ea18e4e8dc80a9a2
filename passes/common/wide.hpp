#pragma once

/// Compiles a function for those instruction sets too, and runs the widest that the processor has. All give the same
/// bits. What it calls must be inlined, since each set passes vectors its own way, and only an optimising g++ promises
/// that. ThreadSanitizer would crash in the choosing, which runs before it has started.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__NO_INLINE__) && !defined(__SANITIZE_THREAD__)
#define FRAGSIGHT_WIDE_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default"), flatten))
#else
#define FRAGSIGHT_WIDE_FOR(...)
#endif

#define FRAGSIGHT_WIDE FRAGSIGHT_WIDE_FOR("avx2")
