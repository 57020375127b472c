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

typedef enum step_kind { STEP_PASS, STEP_MEND, STEP_COPY, STEP_STOP } step_kind;

typedef struct step {
    uintptr_t keys_from, keys_to;     /* no keys are written if the second is 0 */
    uintptr_t values_from, values_to; /* indices are made if the first is 0 */
    field sorted; /* the bits that keys rise by, after a pass or before a mend */
    digit_rule rule;
    uint32_t number, position;
    uint32_t lap; /* of a pass: whether an odd number of them came before it */
    step_kind kind;
    bool hasty, checks;      /* the first pass needs no order among equal digits */
    bool wide_from, wide_to; /* indices have 8 bytes there, and 4 in between */
} step;

typedef struct block_state {
    uint32_t counters[WAVES][LF_RADIX];
    int64_t offsets[LF_RADIX];  /* from a place in the stage to that in the line */
    uint64_t origins[LF_RADIX]; /* see look_back.h */
    step step;
    lf_radix_schedule schedule;
    uint32_t ticket;
    bool troubles[LF_TROUBLES];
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

/* The keys from `first` on. All but the line's last tile have `each` for every thread. */
typedef struct tile {
    uint32_t number, valid;
    int64_t first;
} tile;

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
    state()->troubles[LF_TROUBLE_DEADLINE] = true;
    return false;
}

/* Buffers take turns, so that a round ends in the output. `left` steps of it are still to come. */
LF_DEVICE uintptr_t buffer_of(const lf_radix_buffers *buffers, uint32_t left) {
    return left % 2 == 0 ? buffers->output : buffers->spare;
}

LF_DEVICE uintptr_t values_of(const lf_radix_arguments *job, uint32_t left, bool between) {
    if (job->widens && between)
        return job->values.spare + left % 2 * sizeof(uint32_t) * (uint64_t)job->segments.items;
    return buffer_of(&job->values, left);
}

/* The step of that number, which counts through both rounds. */
LF_DEVICE step describe_step(const lf_radix_arguments *job, const lf_radix_schedule *schedule,
                             uint32_t number) {
    bool again = number >= schedule->first.steps;
    lf_radix_round round = again ? schedule->second : schedule->first;
    uint32_t index = number - (again ? schedule->first.steps : 0), left = round.steps - index;
    uint32_t waiting = round.positions;
    for (uint32_t i = 0; i < index; i++)
        waiting &= waiting - 1;
    bool last = left == 1, mends = schedule->mends && !again;
    step next = {.keys_from = number == 0 ? job->keys.input : buffer_of(&job->keys, left),
                 .keys_to = job->drops_keys && last && !mends ? 0 : buffer_of(&job->keys, left - 1),
                 .values_from = number == 0 ? job->values.input : values_of(job, left, index > 0),
                 .values_to = values_of(job, left - 1, !last),
                 .sorted = whole_field(&job->order),
                 .number = number,
                 .lap = (index + (again ? LF_COUNT_ONES(schedule->first.positions) : 0)) % 2,
                 .kind = waiting ? STEP_PASS
                         : mends ? STEP_MEND
                                 : STEP_COPY,
                 .hasty = schedule->hasty && !again,
                 .checks = schedule->hasty && !again && index > 0,
                 .wide_from = job->widens && index == 0,
                 .wide_to = job->widens && last};
    if (round.positions) {
        uint32_t lowest = (uint32_t)__builtin_ctz(round.positions);
        next.sorted.mask &= (word)~0ULL << rule_at(&job->order, lowest).shift;
    }
    if (waiting) {
        next.position = (uint32_t)__builtin_ctz(waiting);
        next.rule = rule_at(&job->order, next.position);
        next.sorted.mask &= ((word)LF_RADIX << next.rule.shift) - 1;
    }
    next.sorted.flip &= next.sorted.mask;
    return next;
}
