/* Running a case on a back end, and comparing whole allocations, sentinels and gaps included. */
#pragma once

#include "cases/case.h"

/* A case's allocations on one device. Start it as all zero. */
typedef struct placement {
    lf_context *context;
    lf_device device;
    void *memory[OPERANDS];
} placement;

/* Copies the inputs, unless they are on that device already. */
lf_status place_case(const test_case *self, lf_context *context, lf_device device,
                     placement *placed);
void release_placement(placement *placed);

/* Makes the call alone. */
lf_status call_case(const test_case *self, lf_context *context, const placement *placed);

/* Resets the outputs, makes the call, and copies the outputs' allocations to `results`. */
lf_status run_case(const test_case *self, lf_context *context, const placement *placed,
                   void *const results[OPERANDS]);

/* If they differ, names the first wrong item in `problem`. */
bool results_differ(const test_case *self, void *const expected[OPERANDS],
                    void *const actual[OPERANDS], case_text *problem);
