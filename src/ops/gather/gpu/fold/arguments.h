/* What the kernels that scatter by sorting are given.
 *
 * Once each line's indices are sorted, equal ones form a *run*. A run is cut into *chunks* of
 * LF_FOLD_TERMS, and is *long* if it has more than one. Each line is cut into *cells* of that size
 * too. So at most one long run starts in a cell, and at most one later chunk does:
 *
 *     keys       2 5 5 5|5 5 5 5|5 5 7 8|8 8 8 8      cells of 4
 *     chunks     - <-------> <------> - - <------> -
 */
#pragma once

#include "ops/gather/gpu/sheet.h"
#include "ops/gather/gpu/sweep.h"

/* The run that holds a cell's first key, if it may be long; else 0 and 0. */
typedef struct lf_fold_extent {
    int64_t begin, end;
} lf_fold_extent;

/* The keys are the indices as u32 or u64, dense by lines, with the axis's length for a bad one. */
typedef struct lf_fold_keys {
    char *given, *sorted;
    /* If not null, the count for the sort. It stays 0 if the given keys are in order. */
    int64_t *disorder;
    lf_segments count;
    int64_t length;                /* of a line */
    int64_t cells_per_line, cells; /* 0 where no run can be long */
    lf_fold_extent *extents;
    bool wide;
} lf_fold_keys;

typedef struct lf_keys_arguments {
    lf_fold_keys keys;
    lf_index_source source;
    lf_sweep sweep; /* the keys take the table's place */
} lf_keys_arguments;

typedef struct lf_fold_arguments {
    lf_fold_keys keys;
    const char *list;
    const char *cargo; /* what was sorted with the keys: the values if `carried`, or their steps */
    char *table;
    char *partials; /* lanes, for each cell: the slice of a first chunk, and that of a later one */
    int64_t length, step, list_step;
    int64_t line_count, slice_items;
    lf_index_rule rule;
    uint32_t cargo_size;
    uint32_t tile, level; /* a tile is so many keys: whole lines, or else part of one */
    lf_divisor line, tiles_per_line;
    lf_divisor minor; /* for rows, the blocks of one tile; and else the tiles */
    bool carried;
    /* A row of the slice has so many pieces, in `groups` of `width`: see piece.h. */
    bool vectors;
    int64_t pieces, list_hop, table_hop;
    lf_divisor width, groups;
    lf_axes lines, slice;
} lf_fold_arguments;

typedef struct lf_tally_arguments {
    lf_index_source source;
    lf_index_rule rule;
    bool apart; /* no two lanes of a warp are in one line */
    uint32_t sheet_count, slots, warp_bytes;
    lf_gpu_sheets sheets;
} lf_tally_arguments;

enum { LF_FOLD_KEYS, LF_FOLD_EXTENTS };
enum { LF_FOLD_ITEMS, LF_FOLD_ROWS, LF_FOLD_UPPER, LF_FOLD_TALLY };

struct lf_module *lf_fold_module(lf_type type);

LF_INLINE uint32_t lf_fold_piece_items(uint32_t item_size, bool vector) {
    return LF_MINIMUM(16 / item_size, vector ? 8 : 4);
}
