/* The tuning table of the GPU kernels by key. No number here can change a result. */
#pragma once

enum {
    LF_KEY_BLOCK_BYTES = 128 << 10, /* of a large input's keys */
    LF_KEY_THREAD_BYTES = 64,       /* that a thread loads at once */
    LF_UNIQUE_AT_ONCE = 4,          /* first keys that a thread copies at once */
    LF_FILLED_AT_ONCE = 8,
};
