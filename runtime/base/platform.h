// The runtime's requirements on the C compiler, and its optimization hints.
#ifndef TN_BASE_PLATFORM_H
#define TN_BASE_PLATFORM_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || defined(__ASSOCIATIVE_MATH__) ||              \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__) ||                                \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Tenon gives the same bits everywhere, which fast-math would break"
#endif

#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0)
#error                                                                                             \
    "Tenon gives the same bits everywhere, which x87 arithmetic would break: use -msse2 -mfpmath=sse"
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Tenon uses its little-endian database in place"
#endif

// A fused multiply-add rounds once instead of twice. These pragmas disable it even in a project
// that does not pass -ffp-contract=off. GCC's pragma can hinder inlining, so it is used only where
// GCC would fuse: outside ISO mode, on a target that has the instruction.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#elif defined(__GNUC__) && defined(__FP_FAST_FMA) && !defined(__STRICT_ANSI__)
#pragma GCC optimize("fp-contract=off")
#endif

#if defined(__GNUC__)
#define TN_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define TN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TN_NOINLINE __attribute__((noinline))
#define TN_ALWAYS_INLINE inline __attribute__((always_inline))
#define TN_PREFETCH(address) __builtin_prefetch(address)
#else
#define TN_PRINTF(format_index)
#define TN_LIKELY(condition) (condition)
#define TN_UNLIKELY(condition) (condition)
#define TN_NOINLINE
#define TN_ALWAYS_INLINE inline
#define TN_PREFETCH(address) ((void)(address))
#endif

// Whether to detect AVX2 at run time.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX2__) && !defined(_WIN32) &&          \
    !defined(TENON_NO_SIMD)
#define TN_MAY_HAVE_AVX2 1
// GCC sometimes omits vzeroupper, which slows all later SSE code in the caller.
#define TN_LEAVE_AVX2() __builtin_ia32_vzeroupper()
#else
#define TN_MAY_HAVE_AVX2 0
#endif

// Checks an internal invariant, never input, in builds that define TENON_DEBUG.
#ifdef TENON_DEBUG
#include <assert.h>
#define TN_ASSERT(condition) assert(condition)
#else
#define TN_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#define TN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
