#pragma once

// The PTX of sm_90a that the search needs.
namespace fragsight::cuda {

__device__ inline unsigned sharedAddressOf(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// In shared memory. It is passed again and again, each time that enough threads, and any copy of theirs, have arrived.
class Barrier {
 public:
  /// By one thread, before a barrier of the block.
  __device__ void prepare(unsigned threads) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddressOf(this)), "r"(threads) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddressOf(this)) : "memory");
  }

  /// Arrives too. Both addresses and the size are multiples of 16.
  __device__ void startCopy(void* shared, const void* global, unsigned bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
            sharedAddressOf(shared)),
        "l"(global), "r"(bytes), "r"(sharedAddressOf(this))
        : "memory");
  }

  /// For the passing of that number, counted from 0.
  __device__ void wait(unsigned passing) {
    for (unsigned done = 0; !done;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                   : "=r"(done)
                   : "r"(sharedAddressOf(this)), "r"(passing % 2)
                   : "memory");
    }
  }

 private:
  unsigned long long state_;
};

/// Describes a matrix of halves in shared memory. It is made of 8x8 pieces of 128 bytes, which follow one another along
/// the summed axis, and lie `pitch` bytes apart along the other. Adding 1 moves it on by 16 bytes.
__device__ inline unsigned long long matrixAt(const void* shared, unsigned long long pitch) {
  return (sharedAddressOf(shared) % (1 << 18) / 16) | ((128 / 16) << 16) | ((pitch / 16) << 32);
}

/// Keeps the compiler from moving their use across this point.
__device__ inline void pin(float (&sums)[64]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#define FRAGSIGHT_FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define FRAGSIGHT_SIXTEEN(i) FRAGSIGHT_FOUR(i), FRAGSIGHT_FOUR(i + 4), FRAGSIGHT_FOUR(i + 8), FRAGSIGHT_FOUR(i + 12)

/// Four warps together: 64x128 sums += their rows, 16 values for each step, times a matrix in shared memory.
template <int Steps>
__device__ void multiplyAdd(float (&sums)[64], const unsigned (&rows)[Steps][4], unsigned long long matrix) {
  pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int step = 0; step < Steps; ++step) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
        "{%64, %65, %66, %67}, %68, 1, 1, 1, 0;"
        : FRAGSIGHT_SIXTEEN(0), FRAGSIGHT_SIXTEEN(16), FRAGSIGHT_SIXTEEN(32), FRAGSIGHT_SIXTEEN(48)
        : "r"(rows[step][0]), "r"(rows[step][1]), "r"(rows[step][2]), "r"(rows[step][3]), "l"(matrix + step * 16));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);
}

#undef FRAGSIGHT_SIXTEEN
#undef FRAGSIGHT_FOUR

}  // namespace fragsight::cuda
