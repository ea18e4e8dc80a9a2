#pragma once

/// Compiles a function for wider vectors too, and runs the widest that the processor has. All give the same bits.
#ifdef __x86_64__
#define FRAGSIGHT_WIDE __attribute__((target_clones("avx2", "default"), flatten))
#else
#define FRAGSIGHT_WIDE
#endif
