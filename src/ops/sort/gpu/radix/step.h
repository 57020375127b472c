/* One step of the schedule, and what a block keeps in shared memory while it takes part. */
#pragma once

#include "backend/fault.h"
#include "ops/sort/gpu/radix/keys.h"

#include <lanefold/kernel/deadline.h>

enum {
    THREADS = LF_RADIX_THREADS(KEY_BYTES),
    WAVES = THREADS / LF_WAVE_SIZE,
    GROUP = LF_RADIX_GROUP,
    MOST_EACH = LF_RADIX_MOST_EACH(KEY_BYTES),
};

typedef struct step {
    uintptr_t keys_from, keys_to;     /* no keys are written if the second is 0 */
    uintptr_t values_from, values_to; /* indices are made if the first is 0 */
    field sorted;                     /* the digits of the round's passes */
    digit_rule rule;                  /* a copy's has no mask */
    uint32_t number, position;
    uint32_t begin, end; /* its tickets */
    bool floats_from;    /* the source has floats, and not words that rise already */
    bool floats_staged;  /* and so has the stage */
    bool restores;       /* the stage has rising words, and the target floats */
    bool hasty;          /* see rank.h */
    bool checks;         /* see write.h */
    bool mends;          /* see mend.h */
    bool wide_to;        /* indices have had 4 bytes, and are written with 8 */
} step;

/* The keys from `first` on. A whole tile has `each` for every thread. */
typedef struct tile {
    int64_t first;
    uint32_t number, valid;
    bool arrived; /* the block is new to the tile's stretch */
} tile;

/* The step and the tile are read from here when needed, which leaves the registers to the keys. */
typedef struct block_state {
    uint32_t counters[WAVES][LF_RADIX];
    int64_t offsets[LF_RADIX];  /* from a place in the stage to that in the line */
    uint64_t origins[LF_RADIX]; /* see look_back.h */
    step step;
    lf_radix_schedule schedule;
    word bounds[2]; /* see write.h */
    tile tile;
    uint32_t done;         /* tiles of the step */
    uint32_t overhangs[2]; /* see mend.h */
    bool disordered, abandoned, stopped;
    LF_STORAGE(LF_SCAN_BYTES(LF_SLICED(THREADS), uint32_t)) scan;
} block_state;

static_assert(sizeof(block_state) <= LF_RADIX * (WAVES * 4 + 16) + 256, "see lf_radix_fixed_bytes");

/* Hidden from the compiler, which would keep all that follows from it in registers between tiles.
 */
LF_DEVICE uint32_t this_thread(void) {
    uint32_t thread = lf_thread_index();
    LF_FORGET(thread);
    LF_ASSUME(thread < THREADS);
    return thread;
}

LF_DEVICE block_state *state(void) { return lf_shared_memory(); }
LF_DEVICE stored_key *key_stage(void) { return (stored_key *)(state() + 1); }

/* A turn of a loop that waits. Past the deadline it reports a fault, and returns false. */
typedef struct patience {
    uint64_t deadline;
    uint32_t tries;
} patience;

LF_DEVICE bool wait_longer(const lf_radix_arguments *job, patience *spent) {
    lf_pause();
    if (++spent->tries % LF_TRIES_BETWEEN_CLOCKS != 0 ||
        !lf_is_past(&spent->deadline, LF_DEADLINE_SECONDS))
        return true;
    lf_host_store(job->fault, lf_fault_word(LF_FAULT_DEADLINE, lf_block_index()));
    state()->abandoned = true;
    return false;
}

/* Buffers take turns, so that a round ends in the output. `left` steps of it are still to come. */
LF_DEVICE uintptr_t buffer_of(const lf_radix_buffers *buffers, uint32_t left) {
    return left % 2 == 0 ? buffers->output : buffers->spare;
}

LF_DEVICE uintptr_t values_of(const lf_radix_arguments *job, uint32_t left) {
    if (job->widens && left > 0)
        return job->values.spare + left % 2 * sizeof(uint32_t) * (uint64_t)job->segments.items;
    return buffer_of(&job->values, left);
}

/* Of the step of that number, which counts through both rounds. */
LF_DEVICE uint32_t first_ticket(const lf_radix_schedule *schedule, uint32_t number) {
    uint32_t more = number >= schedule->first.steps ? schedule->ending_tiles - schedule->tiles : 0;
    return number * schedule->tiles + more;
}

LF_DEVICE step describe_step(const lf_radix_arguments *job, const lf_radix_schedule *schedule,
                             uint32_t number) {
    bool again = number >= schedule->first.steps;
    lf_radix_round round = again ? schedule->second : schedule->first;
    uint32_t index = number - (again ? schedule->first.steps : 0), left = round.steps - index;
    uint32_t waiting = round.positions;
    LF_ROLLED
    for (uint32_t i = 0; i < index; i++)
        waiting &= waiting - 1;
    uint32_t position = waiting ? (uint32_t)__builtin_ctz(waiting) : 0;
    bool last = left == 1, hasty = schedule->hasty && !again;
    bool fresh = index == 0 && !(again && schedule->slack);
    return (step){.keys_from = number == 0 ? job->keys.input : buffer_of(&job->keys, left),
                  .keys_to = job->drops_keys && last ? 0 : buffer_of(&job->keys, left - 1),
                  .values_from = number == 0 ? job->values.input : values_of(job, left),
                  .values_to = values_of(job, left - 1),
                  .sorted = field_at(&job->order, round.positions),
                  .rule = waiting ? rule_at(&job->order, position) : (digit_rule){},
                  .number = number,
                  .position = position,
                  .begin = first_ticket(schedule, number),
                  .end = first_ticket(schedule, number + 1),
                  .floats_from = job->order.floating && (!schedule->converts || fresh),
                  .floats_staged = job->order.floating && !schedule->converts,
                  .restores = schedule->converts && last,
                  .hasty = hasty && waiting,
                  .checks = hasty && index > 0 && LF_COUNT_ONES(waiting) == 1,
                  .mends = schedule->slack && !again && last,
                  .wide_to = job->widens && last};
}
