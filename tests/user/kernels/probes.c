/* Kernels that write down how they were built and launched. */
#include "probes.h"

#include <lanefold/kernel/vendor.h>

/* Not static: the builds of one file must not meet in the linker. */
uint32_t mark(void) { return MARK; }

LF_KERNEL(report_build, 2 * LF_WAVE_SIZE, probe) {
    if (lf_thread_index() != 2 * LF_WAVE_SIZE - 1)
        return;
    arguments.words[0] = mark();
    arguments.words[1] = sizeof WORDS;
}

/* Each thread writes its six coordinates as hexadecimal digits. */
LF_KERNEL(report_places, LF_BLOCK_OF(5, 3, 2), probe) {
    const uint32_t extents[] = {5, 3, 2};
    uint32_t rank = 0, digits = 0;
    for (int axis = 2; axis >= 0; axis--) {
        rank = rank * lf_block_count(axis) + lf_block_coordinate(axis);
        digits = digits << 4 | lf_block_coordinate(axis);
    }
    for (int axis = 2; axis >= 0; axis--) {
        rank = rank * extents[axis] + lf_thread_coordinate(axis);
        digits = digits << 4 | lf_thread_coordinate(axis);
    }
    arguments.words[rank] = digits;
}

/* Fills both kinds of shared memory, and then gives the words of one and of the other, backwards.
 */
LF_KERNEL(fill_shared, 256, probe) {
    LF_SHARED(struct { uint32_t words[DECLARED_WORDS]; }, declared);
    uint32_t *launched = lf_shared_memory(), all = DECLARED_WORDS + arguments.count;
    for (uint32_t i = lf_thread_index(); i < all; i += 256)
        *(i < DECLARED_WORDS ? &declared->words[i] : &launched[i - DECLARED_WORDS]) = i;
    lf_block_barrier();
    for (uint32_t i = lf_thread_index(); i < all; i += 256) {
        uint32_t at = all - 1 - i;
        arguments.words[i] =
            at < DECLARED_WORDS ? declared->words[at] : launched[at - DECLARED_WORDS];
    }
}

/* Reverses each block's words. Unbounded, this takes more registers than so many threads can have.
 */
LF_KERNEL(reverse_heavily, LF_BLOCK_OF(32, 32), probe) {
    uint32_t rank = lf_thread_coordinate(1) * 32 + lf_thread_coordinate(0), held[HEAVY_WORDS];
    LF_UNROLL
    for (uint32_t i = 0; i < HEAVY_WORDS; i++)
        held[i] = arguments.words[i * HEAVY_THREADS + rank];
    lf_block_barrier();
    LF_UNROLL
    for (uint32_t i = 0; i < HEAVY_WORDS; i++)
        arguments.words[(HEAVY_WORDS - i) * HEAVY_THREADS - 1 - rank] = held[i];
}

/* Has no lf_await_earlier_kernels. */
LF_KERNEL(add_one, 256, probe) {
    uint32_t i = lf_block_index() * 256 + lf_thread_index();
    if (i < arguments.count)
        arguments.words[arguments.count - 1 - i]++;
}
