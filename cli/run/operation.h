/* What a family gives the command, so that it can run on files and under the profiler. */
#pragma once

#include "base/array.h"
#include "run/device.h"

enum { MOST_OTHERS = 2, MOST_RESULTS = 4 };

/* The arrays of one call. One that is not used has no type. */
typedef struct operands {
    array input, offsets, others[MOST_OTHERS] /* further inputs */, results[MOST_RESULTS];
    array count;   /* one i64 on the device, if the operation has counted results */
    int64_t found; /* its value, once the call has run */
} operands;

/* A family's settings start with this struct. */
typedef struct operation operation;
struct operation {
    /* Sets each result's type and shape, without looking at data. Returns why not, or null.
     * It does the same for other inputs that it lacks, which the profiler then generates,
     * unless it gives them data too. */
    const char *(*describe)(const operation *self, operands *arrays);
    /* Queues the call, on arrays that are on the processor's device. */
    lf_status (*run)(const operation *self, const processor *on, const operands *arrays);
    int result_count;
    const char *labels[MOST_RESULTS];
    bool counted[MOST_RESULTS]; /* its first axis is a capacity, of which the call fills `count` */
    bool reads_results;         /* their earlier values are inputs too */
    bool keeps_bf16;            /* see output_file */
    double thread_rate;         /* see workload */
};

bool has_count(const operation *self);

/* A result without the capacity that the call left unused. It is not to be freed. */
array filled_result(const operation *self, const operands *arrays, int index);

size_t operands_bytes(const operands *arrays);
void allocate_results(const operation *self, operands *arrays);
void free_results(operands *arrays);

/* Puts host arrays on the device. The CPU uses them where they are. Unstage after a failure too. */
lf_status stage(const operation *self, const processor *on, const operands *host, operands *staged);
void unstage(const processor *on, const operands *staged);

/* Stages, runs, and waits until the results are in `host`. Returns why not, or null. */
const char *run_from_host(const operation *self, const processor *on, operands *host);

/* Runs on one item of this type, and fails as wrong usage if even that is refused. */
void rehearse(const operation *self, lf_type type);
