/* What the host needs to launch the checker's kernels. */
#pragma once

#include "kernels/native.h"

enum { THREADS = 64 };

typedef struct poisoning {
    uint64_t *memory;
    uint32_t words;
} poisoning;

typedef struct instruction_listing {
    lf_check_subject *subjects;
} instruction_listing;
