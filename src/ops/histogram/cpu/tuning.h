/* The tuning table of histograms on the CPU. No number here can change a result. */
#pragma once

enum {
    LF_HISTOGRAM_BATCH = 512,       /* samples whose bins are found together */
    LF_HISTOGRAM_BYTE_BATCH = 2048, /* those of one byte */
    LF_HISTOGRAM_RUN = 32,          /* equal bins that take one addition, where a batch has few */
    LF_HISTOGRAM_TASK = 8192,  /* samples of all of a group's channels, or at least one batch */
    LF_HISTOGRAM_COST = 16,    /* a sample is as much work as this many bytes */
    LF_HISTOGRAM_COPIES = 8,   /* of a counter, at most, so that equal bins need not take turns */
    LF_HISTOGRAM_COPY_USE = 8, /* samples for each copy, at least */
    LF_HISTOGRAM_COPIED_BYTES = 24 << 10, /* of all copies */
    LF_HISTOGRAM_GROUP = 16,              /* interleaved channels that are read together */
    LF_HISTOGRAM_GROUP_BYTES = 512 << 10, /* of their counters and tables */
    LF_HISTOGRAM_PRIVATE_BINS = 1 << 21,  /* with more, threads share out the bins */
    LF_HISTOGRAM_LOOKAHEAD = 24,          /* counts that are prefetched there */
    LF_HISTOGRAM_CELLS = 4096,            /* of a guide, unless the limits for each bin differ: */
    LF_HISTOGRAM_LEAST_CELLS = 2,         /* at least */
    LF_HISTOGRAM_MOST_CELLS = 16,         /* and at most */
    LF_HISTOGRAM_TREE_LEVELS =
        9, /* of a table that is searched in vectors of 16; with 8, three fewer */
    LF_HISTOGRAM_SHORT_RUN = 16, /* samples; a shorter axis is not walked first */
};
