/* What the host and the two kernels of the radix sort agree on. The first kernel counts the digits
 * and writes a schedule, and the second takes all its steps. */
#pragma once

#include "ops/common/gpu/header.h"
#include "ops/common/segments.h"
#include "ops/sort/gpu/radix/tuning.h"
#include "ops/sort/order.h"

enum { LF_RADIX_SURVEY, LF_RADIX_STEPS };
enum { LF_RADIX_BITS = 8, LF_RADIX = 1 << LF_RADIX_BITS, LF_RADIX_POSITIONS = 8 };

/* The zeroed header of scratch, which the survey leaves as it found it. */
typedef struct lf_radix_header {
    union {
        lf_scratch_header common;
        uint64_t counts[LF_RADIX_POSITIONS][LF_RADIX];
    };
    uint32_t arrivals;
    uint32_t findings; /* see schedule.h */
} lf_radix_header;

static_assert(sizeof(lf_radix_header) <= LF_SCRATCH_HEADER_BYTES);
static_assert(sizeof(((lf_radix_header *)0)->counts) <= offsetof(lf_scratch_header, slots));

/* Steps that take the keys to their output: a pass for each position in a mask, from the lowest,
 * and then perhaps one that only copies. */
typedef struct lf_radix_round {
    uint8_t positions, steps;
} lf_radix_round;

typedef struct lf_radix_schedule {
    int64_t count;
    uint32_t tiles, ending_tiles; /* of any step, and of the first round's last */
    uint32_t slack;               /* not 0 if that one mends */
    lf_radix_round first;
    lf_radix_round second; /* taken only if the first has left keys out of order */
    bool converts; /* floats travel as rising words, from the first step to a round's last */
    bool hasty;    /* the first round may rank by atomics */
} lf_radix_schedule;

/* The start of scratch's body. What blocks contend for has a cache line of its own. */
typedef struct lf_radix_control {
    lf_radix_schedule schedule;
    alignas(256) uint32_t tickets;
    alignas(256) uint64_t progress; /* tiles done; and from bit 32, reports of trouble */
    uint32_t abandoned;             /* 1 if one of those is of a deadline */
    alignas(256) uint64_t starts[LF_RADIX_POSITIONS][LF_RADIX];
} lf_radix_control;

/* How a value waits in shared memory. One of any other size stays where it is, and its place in the
 * tile waits for it. */
typedef enum lf_radix_cargo {
    LF_CARGO_NONE,
    LF_CARGO_4,
    LF_CARGO_8,
    LF_CARGO_PLACE
} lf_radix_cargo;

typedef struct lf_radix_buffers {
    uintptr_t input, output, spare;
} lf_radix_buffers;

typedef struct lf_radix_arguments {
    lf_sort_order order;
    lf_segments segments; /* `items` is the line's length */
    lf_radix_buffers keys;
    lf_radix_buffers values; /* indices have no input */
    int64_t value_size;
    uint32_t value_unit, team_levels; /* 2^levels threads copy a value, so many bytes at a time */
    lf_radix_cargo cargo;
    bool in_place;    /* of the keys or the values */
    bool drops_keys;  /* their output is only scratch */
    bool widens;      /* 8-byte indices have 4 until a round's last step */
    uint32_t each;    /* keys a thread in a tile; a multiple of LF_RADIX_GROUP */
    uint32_t columns; /* the survey's copies of each counter; a power of two */
    uint32_t stretch; /* log2 of its tiles: see look_back.h */
    uint32_t key_stage_bytes;
    float mean_run; /* the most keys expected to share their high digits, for a mend */
    int64_t share;  /* keys for each block of the survey */
    lf_radix_header *header;
    lf_radix_control *control;
    /* The board of look_back.h: LF_RADIX words for each tile, band and parity, and stretch. */
    uint16_t *counts;
    uint32_t *bands;
    uint64_t *origins;
    int64_t board_bytes;      /* of all three, which follow each other */
    const uint32_t *failures; /* of a bucket sort that went before, or null */
    uint64_t *fault;
} lf_radix_arguments;

LF_INLINE bool lf_is_sorted_already(const lf_radix_arguments *job) {
    return job->failures && *job->failures == 0;
}

LF_INLINE uint32_t lf_cargo_bytes(lf_radix_cargo cargo) {
    return cargo == LF_CARGO_NONE ? 0 : cargo == LF_CARGO_8 ? 8 : 4;
}

enum { LF_SURVEY_SPARE_BYTES = 256 }; /* of shared memory, after the counters */

/* Two positions share a word. */
LF_INLINE uint32_t lf_survey_words(uint32_t key_size) { return (key_size + 1) / 2 * LF_RADIX; }

/* The shared memory of the steps, beside their stage. */
LF_INLINE uint32_t lf_radix_fixed_bytes(uint32_t threads, uint32_t wave_size) {
    return LF_RADIX * (threads / wave_size * 4 + 16) + 256;
}
