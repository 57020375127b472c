/* One run of the profiler, and its report. */
#pragma once

#include "profile/profile.h"
#include "profile/timing.h"

typedef struct trial {
    const operation *operation;
    const profile_settings *settings;
    processor processor;
    operands actual, expected, staged; /* the first two share their inputs */
    bool generated[MOST_OTHERS];
    size_t mismatches, bytes;
    timing seconds;
    double copy_rate;
} trial;

void print_trial(const trial *self);
