/* Runs cases on back ends, each of which must give the reference's bits. Threads share out the
 * cases, since the reference is slow. Failures go to standard error as they are found. */
#pragma once

#include "cases/backend.h"
#include "cases/case.h"

enum {
    DEFAULT_CASES = 9360,
    MOST_FAILURES = 12, /* a sweep stops at so many */
};

typedef struct tally {
    _Atomic int64_t cases, failures;
    _Atomic uint32_t types; /* a bit for each of all_types that a case had as its type */
} tally;

typedef struct failure {
    case_name name;
    case_text call, problem, repeat;
} failure;

typedef struct sweep {
    const backend *backends[MOST_BACKENDS]; /* without the reference; ends with null */
    uint64_t seed;
    int64_t small_cases;
    case_name only;    /* if it has a family, the one case to run */
    const char *match; /* if not null, runs only cases whose descriptions hold it */
    bool left_out[MOST_FAMILIES];
    int64_t workers; /* 0 for one on each CPU */
    bool verbose;    /* prints each case to standard error */
    /* The command that runs one case again. */
    case_text (*repeat)(const struct sweep *self, const backend *target, const char *name);

    /* The results. */
    tally tallies[MOST_FAMILIES][MOST_OPERATIONS];
    _Atomic int64_t cases, failure_count;
    _Atomic bool stopped; /* before its last case */
    failure failures[MOST_FAILURES];
} sweep;

/* Adds to the results. Ends the program if a back end cannot be opened. */
void sweep_class(sweep *self, size_class size);
