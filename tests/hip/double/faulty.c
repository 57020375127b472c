/* The self-test's kernel at wave size 64, on a vendor layer with the fault that is asked for. */
#define LF_EMULATOR
#define LF_WAVE_SIZE 64
#define LF_EMULATOR_MODULE "faulty"

#include "double.h"

#include <lanefold/kernel/vendor.h>

/* These two act as code that takes a wave to have 32 lanes would. */
static uint32_t faulty_shuffle(uint32_t word, uint32_t mask, uint32_t width) {
    return lf_shuffle_xor_word(word, has_fault("shuffle") ? mask % 32 : mask, width);
}

static uint64_t faulty_ballot(bool condition, uint32_t width) {
    uint64_t votes = lf_warp_ballot(condition, width);
    return has_fault("ballot") ? (uint32_t)votes * 0x100000001ULL : votes;
}

static void faulty_barrier(void) {
    if (has_fault("barrier"))
        lf_warp_barrier(LF_WAVE_SIZE);
    else
        lf_block_barrier();
}

/* Other lanes run between the load and the store. */
static uint32_t faulty_add(uint32_t *counter, uint32_t amount) {
    uint32_t old = *counter;
    if (lf_thread_index() > 0)
        lf_pause();
    *counter = old + amount;
    return old;
}

static uint32_t faulty_shared_add(uint32_t *counter, uint32_t amount) {
    return (has_fault("shared_atomic") ? faulty_add : lf_shared_add)(counter, amount);
}

static uint32_t faulty_device_add(uint32_t *counter, uint32_t amount) {
    return (has_fault("device_atomic") ? faulty_add : lf_device_add)(counter, amount);
}

static uint64_t faulty_load(const uint64_t *word) {
    uint64_t value = lf_device_load(word);
    return has_fault("torn_load") ? value >> 32 << 32 : value;
}

#undef lf_shuffle_xor_word
#undef lf_warp_ballot
#undef lf_block_barrier
#define lf_shuffle_xor_word faulty_shuffle
#define lf_warp_ballot faulty_ballot
#define lf_block_barrier faulty_barrier
#define lf_shared_add faulty_shared_add
#define lf_device_add faulty_device_add
#define lf_device_load faulty_load
#define lf_device_arrive(counter) (lf_device_arrive(counter) + has_fault("early_arrival") * 16)
#define lf_host_store(word, value) (has_fault("host_store") ? (void)0 : lf_host_store(word, value))

#include "backend/self_test/kernel.c"
