/* What the host tells a map's kernel. */
#pragma once

#include "backend/launch.h"
#include "ops/common/gpu/divisor.h"
#include "ops/common/gpu/tuning.h"
#include "ops/map/map.h"

/* A quad is four neighbouring items. In a round, each thread takes a few quads. */
enum { LF_QUAD = 4 };

enum { LF_MAP_MOST_TILE_ITEMS = 1 << 15 }; /* which keeps the divisions of stage.h exact */

typedef struct lf_map_stage {
    int32_t base;  /* in shared memory */
    uint32_t bits; /* of an item there: 8, for packed ones that come one by one */
    int32_t unit;  /* the most bytes that every row is aligned to, up to 16; 0 if copied by item */
    uint32_t plain_bytes; /* of a plain tile; 0 if the operand has no memory */
    char *first;
} lf_map_stage;

typedef struct lf_map_arguments {
    lf_map map;
    lf_map_stage stages[LF_MOST_OPERANDS];
    uint32_t plain_tiles; /* the first so many are whole, and follow each other in aligned memory */
    uint64_t first_random;
    lf_divisor bands, lengths[LF_MAX_RANK]; /* by the tiles in a row, and along the rows' axes */
} lf_map_arguments;

/* Queues a kernel whose threads take `quads` a round. Its arguments have `bytes`, and start with
 * these, of which the caller has planned the map. */
lf_status lf_map_gpu(lf_context *context, lf_module *module, int kernel, int32_t quads,
                     lf_map_arguments *arguments, size_t bytes);
