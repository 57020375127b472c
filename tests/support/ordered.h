/* What the tests of merge, search and the sequence operations share. */
#pragma once

#include "support/fixture.h"

/* Sorts dense 1-D keys, and their values if those are not null, on the CPU: the emulator is slow.
 */
void sort_on_host(const lf_tensor *keys, const lf_tensor *values, bool descending);

/* The CPU refuses the call at once, and a GPU when it is next waited for. */
#define expect_bad_data(call, cpu_words, gpu_words)                                                \
    expect_bad_data_at(call, cpu_words, gpu_words, __FILE__, __LINE__)
void expect_bad_data_at(lf_status status, const char *cpu_words, const char *gpu_words,
                        const char *file, int line);

/* Ends the test, unless it runs on a real GPU with large cases allowed. */
void skip_unless_on_a_card(void);
