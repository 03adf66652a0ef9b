// Runs a loop with the widest vector instructions that the CPU has.
//
// at_width(width, loop, arguments...) calls loop(arguments...). The loops are plain Cython functions. Each is
// inlined into one wrapper for each instruction set, where the compiler vectorises it. No two of a loop's
// pointers may reach the same memory. Other compilers and architectures get their baseline instructions only.

#pragma once

#include <cstddef>

enum { BASELINE, AVX2, AVX512 };

#if defined(__x86_64__) && defined(__GNUC__)

static inline int widest_width() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl")) return AVX2;
    return AVX512;
}

template <class T> struct Unaliased { using type = T; };
template <class T> struct Unaliased<T*> { using type = T* __restrict; };

#define DEFINE_WRAPPER(name, ...)                  \
    template <auto loop, class... Arguments>       \
    __attribute__((flatten, noinline, __VA_ARGS__)) \
    static void name(typename Unaliased<Arguments>::type... arguments) { loop(arguments...); }

DEFINE_WRAPPER(with_baseline, target("sse2"))
DEFINE_WRAPPER(with_avx2, target("avx2,fma"))
DEFINE_WRAPPER(with_avx512, target("avx2,fma,avx512f,avx512vl"))

template <auto loop, class... Arguments>
static inline void run_at_width(int width, Arguments... arguments) {
    if (width == AVX2) with_avx2<loop, Arguments...>(arguments...);
    else if (width == AVX512) with_avx512<loop, Arguments...>(arguments...);
    else with_baseline<loop, Arguments...>(arguments...);
}

#define at_width(width, loop, ...) run_at_width<loop>(width, __VA_ARGS__)

#else

static inline int widest_width() { return BASELINE; }

#define at_width(width, loop, ...) loop(__VA_ARGS__)

#endif

// Two things that cannot be said in Cython.

#if defined(__GNUC__)

// Copies four values that lie `stride` apart into one vector. Left to themselves, compilers transpose far more slowly.
static inline void gather_four(double* to, const double* from, std::ptrdiff_t stride) {
    typedef double Four __attribute__((vector_size(32), aligned(8), may_alias));
    *(Four*)to = Four{from[0], from[stride], from[2 * stride], from[3 * stride]};
}

static inline void prefetch(const void* address) { __builtin_prefetch(address); }

#else

static inline void gather_four(double* to, const double* from, std::ptrdiff_t stride) {
    for (int i = 0; i < 4; i++) to[i] = from[i * stride];
}

static inline void prefetch(const void*) {}

#endif
