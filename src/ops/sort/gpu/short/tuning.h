/* The tuning table of the sort of short lines. No number here can change a result. */
#pragma once

enum {
    LF_SHORT_THREADS = 512,
    LF_SHORT_KEYS = 32,     /* that a block places */
    LF_SHORT_BLOCKS = 2,    /* a multiprocessor, at most */
    LF_SHORT_LOADS = 4,     /* in flight in a thread */
    LF_SHORTEST = 33,       /* keys of a line */
    LF_SHORT_BYTES = 32768, /* of a line's numbers, at most */
    LF_SHORT_WIDEST = 512,  /* bytes of a value */
};
