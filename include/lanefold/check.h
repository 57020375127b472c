/* The conformance checker, which judges casts and functions of f16 and bf16 on any device. It is a
 * library of its own, liblanefold_check, since it needs MPFR. See docs/check.md. */
#ifndef LANEFOLD_CHECK_H
#define LANEFOLD_CHECK_H

#include "cast.h"
#include "math.h"
#include "module.h"

#define LF_CHECK_LANES 2
#define LF_CHECK_EXAMPLES 4

/* What is to be computed. docs/formats.md and docs/math.md define the right results. */
typedef struct lf_check_task {
    lf_type from, to;     /* for a function: f16 or bf16, and then the same or bool */
    lf_function function; /* LF_FUNCTION_NONE for a cast */
    lf_rounding rounding; /* these two are for casts */
    int32_t saturate;
} lf_check_task;

/* Dense arrays in the device's memory, aligned to 64 bytes. Items 2i and 2i + 1 are x and -x. */
typedef struct lf_check_batch {
    lf_check_task task;
    lf_device device;
    const void *inputs[3]; /* as many as the task takes */
    void *output;
    int64_t count;              /* of items: a multiple of 64 */
    uint64_t seed, first_index; /* as in lf_cast_options */
} lf_check_batch;

/* Something to judge. It has `run`, or else a `module` and a `kernel`. */
typedef struct lf_check_subject {
    size_t size;   /* sizeof(lf_check_subject) */
    char name[48]; /* for your own reports */
    lf_check_task task;
    int32_t lanes;      /* 2 if it works on pairs, so that each lane gets every input; default: 1 */
    int32_t concurrent; /* not 0: `run` may be called on several threads at once */
    /* Writes the batch's output, or queues that on the context's stream. */
    lf_status (*run)(lf_context *context, const lf_check_batch *batch, void *user);
    void *user;
    /* Takes an lf_check_batch, and gets at least a thread along x for each item, or each pair. */
    lf_module *module;
    const char *kernel;
} lf_check_subject;

/* Errors are measured from the correctly rounded result. The last three take any NaN for a NaN, and
 * either zero for a zero. */
typedef enum lf_check_measure {
    LF_CHECK_EXACT = 0,   /* the same bits */
    LF_CHECK_ANY_NAN = 1, /* the same bits, or any NaN for a NaN */
    LF_CHECK_ULPS = 2,    /* steps from one value of the result's format to the next */
    LF_CHECK_ABSOLUTE = 3,
    LF_CHECK_RELATIVE = 4
} lf_check_measure;

typedef struct lf_check_validator {
    lf_check_measure measure;
    double tolerance; /* the largest error that passes */
} lf_check_validator;

typedef struct lf_check_options {
    size_t size;     /* sizeof(lf_check_options) */
    int32_t full;    /* not 0: all 2^32 inputs of casts from f32 and of binary functions */
    int32_t threads; /* on the host; default: as for a CPU context */
    uint64_t seed;   /* of the samples, and of stochastic rounding */
    lf_check_validator validators[LF_CHECK_LANES]; /* one for each lane */
    void *stream;                                  /* as in lf_context_options */
    /* Called now and then on the caller's thread, with the share that is done, from 0 to 1. */
    void (*progress)(double done, void *user);
    void *user;
} lf_check_options;

/* An error is infinite if just one side is a NaN or, but for ULPs, an infinity. */
typedef struct lf_check_tally {
    uint64_t tried;
    uint64_t different; /* in any bit */
    uint64_t failed;    /* by the validator */
    double worst_ulps, worst_absolute, worst_relative;
} lf_check_tally;

/* The bits of a failure. */
typedef struct lf_check_example {
    uint64_t position; /* in the order of the inputs */
    uint64_t inputs[3], got, expected;
    int32_t lane;
} lf_check_example;

typedef struct lf_check_report {
    lf_check_tally all, lanes[LF_CHECK_LANES];
    int32_t example_count;
    lf_check_example examples[LF_CHECK_EXAMPLES]; /* the first failures */
} lf_check_report;

/* Judges `count` subjects, waits, and fills as many reports. Wrong results are no error: look at
 * `all.failed`. Neighbours with the same task, or casts of the same types, share the oracle's work.
 */
LF_API lf_status lf_check(lf_device device, const lf_check_subject *subjects, size_t count,
                          const lf_check_options *options, lf_check_report *reports);

/* These list Lanefold's own casts and functions, and a device's instructions, of which an emulator
 * has none. Pass the array to free() when no copy of a subject is needed any more. */
LF_API lf_status lf_check_list_library(lf_check_subject **subjects, size_t *count);
LF_API lf_status lf_check_list_native(lf_device device, lf_check_subject **subjects, size_t *count);

/* The cause of this thread's latest failure in one of the calls above. */
LF_API const char *lf_check_last_error(void);

#endif
