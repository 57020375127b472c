/* Calls what tests/kit leaves of the vendor layer, so that it is compiled. Never run. */
#include <lanefold/formats.h>
#include <lanefold/kernel.h>

typedef struct buffers {
    uint32_t *words;
    uint64_t *flags;
} buffers;

LF_KERNEL(use_everything, 128, buffers) {
    uint32_t *shared = (uint32_t *)lf_shared_memory(), thread = lf_thread_index();
    lf_await_earlier_kernels();
    lf_prefetch(arguments.flags);
    lf_copy_async(shared + 4 * thread, arguments.words + 4 * thread);
    lf_copy_wait();
    lf_block_barrier();
    uint32_t word = lf_shared_add(shared, lf_block_index());
    LF_UNROLL
    for (uint32_t mask = 1; mask < LF_WAVE_SIZE; mask *= 2)
        word += lf_shuffle_xor_word(word, mask, LF_WAVE_SIZE);
    word = lf_shuffle_word(word, 3, 8) + lf_device_arrive(arguments.words);
    while (lf_warp_any(lf_device_load(arguments.flags) == 0, 16))
        lf_pause();
    double value = lf_f16_to_f32((uint16_t)word) + lf_bf16_to_f32((uint16_t)word);
    lf_device_add(arguments.words, (uint32_t)(lf_f64_to_f16(value) ^ lf_f64_to_bf16(value)));
    lf_device_store(arguments.flags, lf_clock_ns());
    lf_host_store(arguments.flags + 1, word);
}
