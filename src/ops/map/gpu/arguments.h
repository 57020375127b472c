/* What the host tells a map's kernel.
 *
 * A block takes a tile, which is a box of the items: it has all of a few axes, and a stretch of at
 * most two more, its cuts. A stage holds an operand's tile in the output's order, without gaps. */
#pragma once

#include "backend/launch.h"
#include "ops/common/gpu/divisor.h"
#include "ops/common/gpu/tuning.h"
#include "ops/map/map.h"
#include "ops/map/tuning.h"

/* A quad is four neighbouring items. In a round, each thread takes a few quads. */
enum { LF_QUAD = 4 };

enum {
    LF_MAP_CUTS = 2,
    LF_MAP_BOX_AXES = 5,
    LF_MAP_PHASES = 16,
    LF_MAP_MOST_TILE_ITEMS = 1 << 15, /* which keeps lf_map_quotient exact */
    LF_MAP_CHUNK = 16,                /* the most bytes that a thread moves at once */
};

/* How a tile gets between memory and its stage. */
typedef enum lf_map_way : uint8_t {
    LF_MAP_RUN,     /* it lies there as in its stage, and equally aligned */
    LF_MAP_COUNTED, /* random words whose indices run on, and which need no stage */
    LF_MAP_PIECES,  /* by a walk, `size` bytes at a time */
    LF_MAP_TURNED,  /* by a walk, `size` quads at a time: see turn.h */
    LF_MAP_SINGLES, /* by a walk, a packed item or a random word at a time */
    LF_MAP_RAGGED,  /* packed rows that start or end at any bit: see ragged.h */
} lf_map_way;

typedef struct lf_map_stage {
    char *data;           /* as in lf_map_operand */
    int64_t start;        /* likewise */
    char *first;          /* the byte of that item */
    uint32_t plain_bytes; /* of a plain tile; 0 if the operand has no memory */
    uint32_t base;        /* in shared memory */
    uint32_t bits;        /* of an item there: 8, for packed ones that come one by one */
    uint32_t gap_shift;   /* a spare quad follows every 2^gap_shift, to spread the banks */
    uint32_t sweep;       /* LF_BLOCK quads, with their spare ones */
    uint8_t stored_bits, size;
    lf_map_way way;
} lf_map_stage;

/* A piece's position in a tile is four numbers in one word, so that they add up together. */
typedef enum lf_map_field {
    LF_MAP_STAGED, /* its offset in the stage */
    LF_MAP_ALONG,  /* its coordinate on the axis that threads step along */
    LF_MAP_ON_CUT, /* and on each of the cuts */
} lf_map_field;
enum { LF_MAP_FIELD_BITS = 16 };

/* How threads share the pieces of a tile: see walk.h. */
typedef struct lf_map_walk {
    uint32_t starts, axis_count;
    uint32_t reciprocals[LF_MAP_BOX_AXES]; /* of the starts in all the faster axes */
    uint32_t slice, slice_reciprocal;      /* the pieces that a step advances by */
    uint32_t staged_step;
    int64_t step;
    struct {
        uint64_t offset, position;
    } weights[LF_MAP_BOX_AXES];        /* what a start gains with each unit of its quotient */
    uint64_t ends, lacks[LF_MAP_CUTS]; /* positions: a whole tile's, and less in a cut's last */

    /* For turning. */
    int64_t column;     /* bytes from one item of a quad to the next */
    uint32_t row_quads; /* in the stage, from one of a piece's quads to the next */
    bool even;          /* in a whole tile, all starts have as many steps */
} lf_map_walk;

typedef struct lf_map_boxes {
    uint32_t lacks[LF_MAP_CUTS]; /* how much sooner the items end in the last tile of a cut */
    int32_t axis_count;
    lf_divisor counts[LF_MAX_RANK + LF_MAP_CUTS]; /* of tiles, along the cuts and the other axes */
    int64_t strides[LF_MAX_RANK + LF_MAP_CUTS][LF_MOST_OPERANDS];

    /* A tile starts so far into its stages as its output does into 16 aligned items. */
    uint32_t phase_mask, phase_shift; /* the latter is the logarithm of their size */

    /* Where threads write a tile's rows without a stage, each keeps to one of 2^shift quads. */
    struct {
        bool direct;
        uint32_t shift, lacks[LF_MAP_CUTS], step;
        int64_t stride; /* in bytes, as `step` is */
    } rows;

    lf_map_walk walks[LF_MOST_OPERANDS];
} lf_map_boxes;

/* The rows of a packed output's tile: see ragged.h. Lengths and strides count bits. */
typedef struct lf_map_ragged {
    char *memory;      /* the aligned word that the output's data start in */
    int64_t first_bit; /* from there to its first item */
    uint32_t rows, bits, lacks[LF_MAP_CUTS];
    uint32_t team_shift; /* 2^team_shift threads share a row */
    uint32_t axis_count;
    struct {
        uint32_t extent, last, reciprocal;
        int32_t cut;
        int64_t stride;
    } axes[LF_MAP_BOX_AXES];
} lf_map_ragged;

typedef struct lf_map_arguments {
    uint32_t plain_tiles; /* the first so many are whole, and follow each other in aligned memory */
    uint32_t tile_items;
    int32_t operand_count;
    uint64_t key; /* of the random words */
    lf_map_stage stages[LF_MOST_OPERANDS];
    lf_map_boxes boxes;
    lf_map_ragged ragged;
} lf_map_arguments;

/* Division of numbers whose product is below 2^31. */
LF_INLINE uint32_t lf_map_reciprocal(uint32_t divisor) { return (1U << 31) / divisor + 1; }
LF_INLINE uint32_t lf_map_quotient(uint32_t number, uint32_t reciprocal) {
    return (uint32_t)((uint64_t)(2 * number) * reciprocal >> 32);
}

/* The steps that a thread takes at once, where it turns `rows` of items that have `bits`. */
LF_INLINE int32_t lf_map_turned_batch(uint32_t bits, uint32_t rows) {
    return LF_MAP_TURNED_WORDS / LF_QUAD / (rows > 1 || bits > 32 ? 2 : 1);
}

/* A map's kernel, and the quads that each of its threads takes in a round. */
typedef struct lf_map_kernel {
    lf_module *module;
    int32_t quads;
} lf_map_kernel;

/* Queues a kernel whose arguments have `bytes`, and start with these, which this fills. */
lf_status lf_map_gpu(lf_context *context, const lf_map *map, lf_map_kernel kernel,
                     lf_map_arguments *arguments, size_t bytes);
