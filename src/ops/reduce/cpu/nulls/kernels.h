/* What each variant gives the reduction with nulls. Kernels see lanes, and a byte for each that is
 * 0 for a null. They fold one tile, or a panel with a tile in each of its columns. */
#pragma once

#include "ops/common/cpu/movers.h"
#include "ops/reduce/rule.h"

enum {
    LF_PANEL_COLUMNS = 16,
    LF_LEAST_ALONE = 32, /* items of a tile that is folded by itself */
};

/* A tile's state, and how many of its items are not null. */
typedef struct lf_counted {
    uint64_t state[3];
    int64_t items;
} lf_counted;

/* A tile, and where what is found goes: to `kept` or, if that is null, to the outputs. */
typedef struct lf_piece {
    int64_t value, flag; /* the offsets of its first item */
    int64_t first;       /* and that item's index */
    int32_t length;
    lf_counted *kept;
    char *outputs[2];
} lf_piece;

typedef struct lf_panel {
    const void *lanes;
    const uint8_t *valid;
    void *terms;        /* room for as many lanes */
    int32_t rows;       /* a power of two */
    lf_lookahead ahead; /* of one tile */
} lf_panel;

typedef struct lf_nulls_kernels {
    void (*fold_tile)(const lf_reduce_rule *rule, const lf_panel *tile, const lf_piece *piece);
    /* `pieces` are the first `count` columns. */
    void (*fold_panel)(const lf_reduce_rule *rule, const lf_panel *panel, const lf_piece *pieces,
                       int32_t count);
    /* Stores the results of so many tiles. */
    void (*merge)(const lf_reduce_rule *rule, const lf_counted *tiles, int64_t count,
                  char *const outputs[2]);
} lf_nulls_kernels;
