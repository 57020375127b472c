/* What the two programs share. main.c calls `measure` for each size. */
#pragma once

#include "../../examples/check.h"

typedef enum contender { LANEFOLD, CUB } contender;

typedef struct arrays {
    lf_context *context;
    bool has_peer;
    size_t bytes, scratch_bytes;
    void *input, *output, *scratch; /* on the device */
    char *ours, *theirs;            /* on the host */
} arrays;

/* Returns whether all results were right. */
bool measure(const arrays *on);

typedef void timed_call(const void *argument, contender who);

/* Prints a line of figures, for a call that must move `traffic` bytes. */
void report(const arrays *on, const char *name, const char *operation, size_t traffic,
            timed_call *call, const void *argument);

/* Exits unless the status is 0. */
void check_peer(int status);

static inline uint32_t next_word(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1;
    return (uint32_t)(*state >> 32);
}
