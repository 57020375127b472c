/* What the host tells the kernels of a compaction. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/common/gpu/tuning.h"
#include "ops/select/plan.h"

enum {
    LF_WORD_ITEMS = 32,                      /* a thread has a word of flags */
    LF_WARP_ITEMS = LF_WARP * LF_WORD_ITEMS, /* a tile has a multiple of this */
    LF_STAGE_CHUNK = 16,
    LF_PACKED_BYTES = LF_WARP * LF_STAGE_CHUNK, /* by a warp at a time */
    LF_QUICK_STAGINGS = 2,
    LF_BOARD_RADIX_BITS = 5,
    LF_BOARD_LEVELS = 5,
    LF_MASKS = LF_MOST_TESTS + 1 /* the last is `valid` */
};

/* The start of shared memory. */
typedef struct lf_tile_notes {
    alignas(LF_STAGE_CHUNK) uint32_t warp_sizes[LF_WARPS];
    int64_t earlier[LF_MOST_TESTS]; /* the items of each part before the tile */
    int64_t last_head;              /* and the last of those heads */
    uint32_t ticket;
} lf_tile_notes;

/* An input that tiles copy to shared memory. */
typedef struct lf_staging {
    const uint8_t *data;
    int64_t stride;
    uint32_t size;
    uint32_t offset;
    bool dense;
} lf_staging;

/* How a move goes: out of a stage, or else from global memory in units. */
typedef struct lf_route {
    uint32_t stage; /* its offset, or 0 */
    uint32_t unit;
    lf_divisor units;    /* in an item, but at most 2^31 */
    uint32_t step_items; /* from one of a thread's units to its next */
    int64_t step_bytes;
} lf_route;

typedef struct lf_count_board {
    uint64_t *words;
    uint32_t starts[LF_BOARD_LEVELS]; /* of each level's entries */
    uint32_t levels;                  /* 0 if there is one tile */
    uint32_t steps[LF_BOARD_LEVELS];  /* from one to the next, in words */
    uint32_t nap;                     /* the nanoseconds before a tile first looks */
} lf_count_board;

typedef struct lf_compact_arguments {
    lf_compaction plan;
    uint32_t tile_items;
    uint32_t skipped;  /* the first tile is so much shorter, which aligns the others */
    lf_divisor slices; /* blocks that have the same tile, and share the moving of its items */
    uint32_t blocks;
    uint32_t *tickets;
    bool resident;    /* all blocks run at once, and keep their own numbers */
    bool alternating; /* the board is a half of the header's slots */
    lf_count_board board;
    uint64_t *fault;
    uint32_t cleared; /* if not 0, the launch only clears so many words of the board */
    uint32_t bitmaps; /* a bit for each mask that is one */
    uint32_t staging_count;
    uint32_t quick_stagings; /* so many of the first are dense, and aligned in each whole tile */
    lf_staging stagings[LF_SOURCES + LF_MASKS];
    uint32_t source_stages[LF_SOURCES], mask_stages[LF_MASKS]; /* offsets; the list covers masks */
    uint32_t second_stage;                                     /* of a packed tile, or 0 */
    uint32_t listed_parts;                                     /* a bit for each */
    lf_route routes[LF_MOST_PARTS];
} lf_compact_arguments;

LF_INLINE const lf_flags *lf_mask_of(const lf_compaction *plan, uint32_t number) {
    return number < LF_MOST_TESTS ? &plan->tests[number].flags : &plan->valid;
}

/* A plain compaction has no slices, coordinates or inverse, and moves only staged items. Where they
 * have one or two bytes, it also has just one source, one test at most, and no numbers to write. */
typedef struct lf_compact_layout {
    uint32_t width; /* of its keys and values if it is plain, and else 0 */
    int32_t shared_bytes;
} lf_compact_layout;

/* Completes arguments that have their plan, but for the board and the grid. */
lf_compact_layout lf_compact_lay_out(const lf_processor *processor, lf_compact_arguments *self);
