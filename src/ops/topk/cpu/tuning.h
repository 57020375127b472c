/* The tuning numbers of the CPU's top-k. None of them can change a result. */
#pragma once

enum {
    /* Threads. */
    LF_TOPK_COST = 4,             /* a key is as much work as reading this many bytes */
    LF_TOPK_PLACE_COST = 32,      /* and a place in the outputs */
    LF_TOPK_SHARED_KEYS = 65536,  /* the shortest line that threads share */
    LF_TOPK_LINES_PER_THREAD = 4, /* with fewer, they share each line */
    LF_TOPK_TASK_KEYS = 8192,     /* of short lines */
    LF_TOPK_PART_KEYS = 16384,    /* of a shared line, at least */
    LF_TOPK_MOST_PARTS = 256,

    /* Candidates. */
    LF_TOPK_SPARE_CANDIDATES = 24, /* beyond k and a half, that are sorted rather than dropped */
    LF_TOPK_SORTED_LINE = 32,      /* keys; the k-th of so few is found by a sort */
    LF_TOPK_BATCH_LINES = 512,
    LF_TOPK_HELD_KEYS = 16384,    /* the longest line whose words are all kept */
    LF_TOPK_GROUPS_PER_PLACE = 2, /* whose minima give a bound, at least */
    LF_TOPK_SORTED_WORDS = 128,   /* a selection ends in a sort of so many */
    LF_TOPK_STEP = 512,           /* keys that are sifted together */

    /* Lines that have a lane each. */
    LF_TOPK_INSERTED = 8,     /* the largest k */
    LF_TOPK_LANE_WORK = 128,  /* length * k, at most, for each lane of a vector */
    LF_TOPK_TILE_KEYS = 2048, /* at least */

    /* Samples of long lines. */
    LF_TOPK_SAMPLE_WEIGHT = 16, /* there are sqrt(length + this * k) */
    LF_TOPK_DEVIATIONS = 4,     /* between the expected rank and a bound */
    LF_TOPK_SLOTTED_PART = 16,  /* with more candidates than one key in so many, count them first */

    /* Lines that are gathered first. */
    LF_TOPK_PANEL_ROW_BYTES = 128,
    LF_TOPK_PANEL_BYTES = 512 << 10, /* beyond which a row is one cache line */
    LF_TOPK_LONG_ROW = 256,          /* keys; such a row without gaps is read where it lies */
};
