/* Uses each part of the vendor layer that results depend on, and writes down what it saw. The host
 * judges. Waits are bounded by a count, since the clock is under test too. */
#include "backend/self_test/record.h"

#include <lanefold/formats/basic.h>
#include <lanefold/kernel/vendor.h>

enum { MOST_TRIES = 1 << 20 };

typedef struct block_state {
    uint32_t sum, ticket;
} block_state;

LF_DEVICE uint32_t try_shuffles(uint32_t state, uint32_t word, uint32_t width) {
    state = lf_test_mix(state, lf_shuffle_word(word, (lf_thread_index() * 5 + 3) % width, width));
    state = lf_test_mix(state, lf_shuffle_xor_word(word, width - 1, width));
    state = lf_test_mix(state, lf_shuffle_up_word(word, 1, width));
    return lf_test_mix(state, lf_shuffle_down_word(word, width / 2, width));
}

LF_DEVICE uint32_t try_ballots(uint32_t word) {
    uint32_t state = lf_test_mix(0, lf_warp_ballot(word & 1, LF_TEST_NARROW_WARP));
    return lf_test_mix(state, lf_warp_ballot(word & 1, LF_WAVE_SIZE));
}

/* Passes words round the block through the launch's shared memory. */
LF_DEVICE uint32_t try_barriers(uint32_t word) {
    uint32_t *words = lf_shared_memory(), thread = lf_thread_index();
    for (int round = 0; round < LF_TEST_BARRIER_ROUNDS; round++) {
        words[thread] = word;
        lf_block_barrier();
        word = words[(thread + LF_TEST_BARRIER_STEP) % LF_TEST_THREADS];
        lf_block_barrier();
    }
    return word;
}

/* Each block publishes a word under its ticket, and waits for those of all earlier tickets. */
LF_DEVICE uint32_t try_look_back(uint64_t *board, uint32_t ticket) {
    uint32_t thread = lf_thread_index();
    uint64_t entry = 0;
    if (thread == 0)
        lf_device_store(&board[ticket], (uint64_t)lf_test_word(ticket, 0) << 32 | ticket);
    for (int tries = 0; thread < ticket && tries < MOST_TRIES; tries++) {
        if ((entry = lf_device_load(&board[thread])) != 0)
            break;
        lf_pause();
    }
    return lf_test_mix(0, entry);
}

LF_DEVICE bool clock_moves(void) {
    uint64_t start = lf_clock_ns();
    for (int tries = 0; tries < MOST_TRIES && lf_clock_ns() == start; tries++)
        lf_pause();
    return lf_clock_ns() > start;
}

/* The last block to arrive reads what the others wrote with plain stores. */
LF_DEVICE void try_arrival(lf_test_arguments arguments, uint32_t block_sum) {
    lf_test_record *record = arguments.record;
    record->parts[lf_block_index()] = block_sum;
    if (lf_device_arrive(&record->arrivals) != LF_TEST_BLOCKS - 1)
        return;
    uint32_t sum = 0;
    for (int block = 0; block < LF_TEST_BLOCKS; block++)
        sum += record->parts[block];
    record->gathered_sum = sum;
    lf_host_store(arguments.pinned, sum);
    record->clock_moved = clock_moves();
}

LF_KERNEL(self_test, LF_TEST_THREADS, lf_test_arguments) {
    LF_SHARED(block_state, shared);
    lf_test_record *record = arguments.record;
    uint32_t thread = lf_thread_index(), block = lf_block_index();
    uint32_t word = lf_test_word(block, thread), seen[LF_OBSERVATIONS];
    lf_await_earlier_kernels();
    if (thread == 0)
        *shared = (block_state){.ticket = lf_device_add(&record->tickets, 1)};

    /* Within a wave. */
    uint32_t lanes = (uint32_t)__builtin_popcountll(lf_warp_ballot(true, LF_WAVE_SIZE));
    seen[LF_SEEN_WAVE] = lanes << 8 | lf_lane_index();
    seen[LF_SEEN_SHUFFLES] =
        try_shuffles(try_shuffles(0, word, LF_TEST_NARROW_WARP), word, LF_WAVE_SIZE);
    seen[LF_SEEN_BALLOTS] = try_ballots(word);
    seen[LF_SEEN_SUBNORMAL] = lf_f32_bits(arguments.least * arguments.three + arguments.least);
    seen[LF_SEEN_QUOTIENT] = lf_f32_bits(5 / arguments.three);

    /* Within a block. */
    seen[LF_SEEN_BARRIERS] = try_barriers(word);
    lf_shared_add(&shared->sum, word);
    lf_block_barrier();
    seen[LF_SEEN_SHARED_SUM] = shared->sum;

    /* Between blocks. */
    lf_device_add(&record->atomic_sum, word);
    seen[LF_SEEN_TICKET] = shared->ticket;
    seen[LF_SEEN_LOOK_BACK] = try_look_back(record->board, shared->ticket % LF_TEST_BLOCKS);
    if (thread == 0)
        try_arrival(arguments, shared->sum);

    LF_UNROLL
    for (int i = 0; i < LF_OBSERVATIONS; i++)
        record->seen[i][block][thread] = seen[i];
}
