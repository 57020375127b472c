/* --results, for operations that can give several. */
#pragma once

#include "arguments/options.h"
#include "run/operation.h"

/* The results that are chosen come in the order of `names`, whatever that of the option. */
typedef struct result_choice {
    const char *names[MOST_RESULTS];
    bool counted[MOST_RESULTS]; /* see operation */
    bool chosen[MOST_RESULTS];
    bool given;
} result_choice;

flag_reader read_results; /* result_choice */

/* Gives the operation the labels of what is chosen. */
void apply_choice(const result_choice *self, operation *op);

/* Sets the results that are chosen to their entries of `all`. */
void describe_chosen(const result_choice *self, const array *all, operands *arrays);

/* A tensor for each name, or null if it is not chosen. They point into `views`. */
typedef struct chosen_views {
    const lf_tensor *of[MOST_RESULTS];
    lf_tensor views[MOST_RESULTS];
} chosen_views;

void view_chosen(const result_choice *self, const operands *arrays, lf_device device,
                 chosen_views *results);
