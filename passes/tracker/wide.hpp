#pragma once

/// Compiles a function for wider vectors too, and runs the widest that the processor has. All give the same bits.
/// ThreadSanitizer would crash in the choosing, which runs before it has started.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FRAGSIGHT_WIDE __attribute__((target_clones("avx2", "default"), flatten))
#else
#define FRAGSIGHT_WIDE
#endif
