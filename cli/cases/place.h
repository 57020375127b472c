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

/* For the dry run of an imagined case, which follows no pointer. A GPU's driver would refuse it. */
placement place_nowhere(lf_device device);

/* Queues copies of the outputs' whole allocations. */
lf_status copy_outputs(const test_case *self, lf_context *context, void *const *to,
                       void *const *from);

/* Makes the call alone. */
lf_status call_case(const test_case *self, lf_context *context, const placement *placed);

/* Resets the outputs, makes the call, and copies the outputs' allocations to `results`. */
lf_status run_case(const test_case *self, lf_context *context, const placement *placed,
                   void *const results[OPERANDS]);

/* If they differ, names the first wrong item in `problem`. */
bool results_differ(const test_case *self, void *const expected[OPERANDS],
                    void *const actual[OPERANDS], case_text *problem);
