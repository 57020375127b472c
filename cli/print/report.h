/* The results for a file's tensors, printed as they come: bare for one tensor, a row each for a
 * list of them, or JSON. */
#pragma once

#include "files/input.h"

/* The caller sets the fields up to `table`. With no labels, the report lists the tensors. */
typedef struct report {
    const input_file *input;
    const char *const *labels; /* of each tensor's results */
    int label_count;
    bool json, full;
    bool table; /* rows, even for one tensor */
    int name_width, type_width, shape_width;
    size_t printed;
} report;

/* Results without data are described and not shown. */
void report_results(report *self, const stored_tensor *tensor, const array *results);

/* For a tensor of a list, in place of its results. */
void report_problem(report *self, const stored_tensor *tensor, const char *problem);

/* The same with any text, in a table. */
void report_text(report *self, const stored_tensor *tensor, const char *text);

void report_end(report *self);
