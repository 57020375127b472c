/* A histogram's range and edges, as people type them. */
#pragma once

#include "arguments/values.h"

#include <lanefold/histogram.h>

typedef struct range_choice {
    bool given;
    lf_bin_range range;
} range_choice;

typedef struct edge_choice {
    const char *file; /* or else a list, if `typed` has a type */
    array typed;      /* with data that array_free frees */
} edge_choice;

flag_reader read_bin_count; /* int64_t */
flag_reader read_range;     /* range_choice */
flag_reader read_edges;     /* edge_choice */
