/* The tuning table of the GPU kernels for nulls. No number here can change a result. */
#pragma once

enum {
    LF_NULLS_STEPPING_LEVELS = 3, /* a row with 2^this steps or more gives each thread two */
    LF_NULLS_SHARE_BYTES = 4,    /* shares of segments are sized as for staged items of this size */
    LF_NULLS_BUSY_THREADS = 256, /* for each block of lf_busy_blocks; teams grow to give as many */
};
