/* The vendor layer: all that a kernel needs from the hardware, under one set of names.
 *
 * LF_WAVE_SIZE                  32 or 64; the build defines it for AMD and the emulator
 * LF_KERNEL(name, block, type)  opens a kernel for blocks of that shape (see shape.h), whose one
 *                               argument is `const type arguments`
 * lf_thread_coordinate(axis), lf_block_coordinate(axis), lf_block_count(axis)    x is axis 0
 * lf_thread_index(), lf_block_index()    the coordinates along x
 * lf_lane_index()               in the wave
 * LF_SHARED(type, name)         declares `name`, a pointer to one `type` in shared memory
 * lf_shared_memory()            the shared memory that the launch asked for, aligned to 16 bytes
 * lf_block_barrier()            waits for the block, and orders its memory accesses
 * lf_await_earlier_kernels()    in the library's own kernels, comes before any access to global
 *                               memory: they start while the kernel before them still runs
 *
 * A warp is `width` neighbouring lanes: a power of two up to the wave size, which starts at a
 * multiple of itself. All its lanes make these calls together. A block's last warp may be short,
 * and a word from a lane that it lacks may hold anything.
 *
 * lf_shuffle_word(word, source, width)         the word that lane `source` of the warp passed
 * lf_shuffle_xor_word(word, mask, width)       that of lane (own ^ mask)
 * lf_shuffle_up_word(word, distance, width)    that of lane (own - distance), or else its own
 * lf_shuffle_down_word(word, distance, width)  that of lane (own + distance), or else its own
 * lf_shuffle_down_until(&word, distance, last, width)    from no lane past `last`; true if it came
 * lf_prefers_wave(width)    true if the whole wave is here, and its shuffles are quicker than these
 * lf_warp_any(condition, width)
 * lf_warp_ballot(condition, width)    64 bits; bit i is the condition of the warp's lane i
 * lf_warp_match(word, bits, width)    likewise, the lanes whose low `bits` bits are as this one's;
 *                                     those that a short warp lacks count as having 0
 * lf_first_lane(lanes)                the lowest of such bits, of which there must be one
 * lf_warp_barrier(width)              orders the warp's memory accesses, as no other of these does
 * lf_wave_fold(fold, word)            where LF_WAVE_FOLDS is 1: one instruction for a full wave
 *
 * lf_copy_async(shared, global)   starts copying 16 aligned bytes to shared memory
 * lf_copy_wait()                  waits for this thread's copies; others see them after a barrier
 * lf_prefetch(global)             a hint to bring a line into the device-wide cache
 * lf_shared_add(counter, amount)  atomic in shared memory; returns the old value
 *
 * Between the blocks of a device:
 *
 * lf_device_add(counter, amount)      atomic and relaxed; returns the old value
 * lf_device_arrive(counter)           adds 1, with acquire and release; returns the old value
 * lf_device_load(word), lf_device_store(word, value)    64 bits, atomic and relaxed
 * lf_host_store(word, value)          64 bits, to pinned host memory
 * lf_pause()                          belongs in every loop that waits for another block
 * lf_clock_ns()                       for deadlines
 *
 * What only the emulator acts on:
 *
 * LF_CHECK(condition, format, ...)    ends the launch with a report that names the thread
 * lf_note_access(shared, bytes, writes)    reports a race with a noted access
 * LF_NOTE_CALL(name, group)           says where the thread is, for those reports
 */
#ifndef LANEFOLD_KERNEL_VENDOR_H
#define LANEFOLD_KERNEL_VENDOR_H

#include "shape.h"
#include "vendor/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum lf_fold {
    LF_FOLD_NONE,
    LF_FOLD_SUM,
    LF_FOLD_MIN_U32,
    LF_FOLD_MAX_U32,
    LF_FOLD_MIN_I32,
    LF_FOLD_MAX_I32
} lf_fold;

/* In C, this is the block of the kernel whose body it stands in, and else 0. */
enum { LF_KERNEL_BLOCK = 0 };
#ifdef __cplusplus
#define LF_KERNEL_ARGUMENTS(block, type) const type arguments
#else
/* clang-format off */
#define LF_KERNEL_ARGUMENTS(block, type)                                                           \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow\"")              \
    const __typeof__(((type *)0)[sizeof(enum { LF_KERNEL_BLOCK = (int)(block) })]) arguments       \
    _Pragma("clang diagnostic pop")
/* clang-format on */
#endif

#define LF_ASSERT_BLOCK(block)                                                                     \
    LF_ASSERT(LF_IS_BLOCK(block), "a block has 1 to 1024 threads, and at most 64 along z")

enum { LF_MOST_STATIC_SHARED_BYTES = 48 << 10 };
#define LF_SHARED(type, name)                                                                      \
    typedef type lf_type_of_##name;                                                                \
    LF_ASSERT(sizeof(lf_type_of_##name) <= LF_MOST_STATIC_SHARED_BYTES,                            \
              "LF_SHARED holds 48 KiB at most; take more from lf_shared_memory");                  \
    LF_SHARED_VARIABLE(lf_type_of_##name, name)

#if defined(LF_EMULATOR)
#include "vendor/emulator.h"
#elif defined(__NVPTX__) || defined(__CUDACC__)
#include "vendor/nvidia.h"
#elif defined(__AMDGPU__)
#include "vendor/amd.h"
#else
#error "Compile kernels for NVIDIA or AMD, or with -DLF_EMULATOR."
#endif

/* A first pass of the build learns each kernel's signature: see cmake/Signatures.cmake. */
#ifdef LF_DESCRIBE
#undef LF_KERNEL
#define LF_KERNEL(name, block, type) LF_DESCRIBE_KERNEL(name, block, type)
#define LF_DESCRIBE_KERNEL(name, block, type)                                                      \
    LF_ASSERT_BLOCK(block);                                                                        \
    LF_ASSERT(LF_WITHIN(sizeof(type), 4096), "a kernel's arguments take 1 to 4096 bytes");         \
    const uint32_t lf_signature_##name[] = {LF_EXTENT_X(block), LF_EXTENT_Y(block),                \
                                            LF_EXTENT_Z(block), sizeof(type)};                     \
    static void name(LF_KERNEL_ARGUMENTS(block, type))
#endif

#ifndef LF_EMULATOR
#define LF_CHECK(condition, ...) ((void)(false && (condition)))
#define LF_NOTE_CALL(name, group) ((void)0)
#define lf_note_access(shared, bytes, writes) ((void)0)
#endif

LF_DEVICE uint32_t lf_thread_index(void) { return lf_thread_coordinate(0); }
LF_DEVICE uint32_t lf_block_index(void) { return lf_block_coordinate(0); }

#endif
