/* What the cases of merge, search and run-length decode share. */
#pragma once

#include "cases/compaction.h"
#include "cases/keys.h"

/* Sorts an operand's keys along an axis. */
void sort_operand(test_case *self, operand which, int32_t axis, bool descending);

/* Gives two operands that have their contents keys of one pattern, and many in common. */
key_pattern relate_keys(generator *random, test_case *self, operand first, operand second);

/* Lays out and fills so many values, with a last axis of `width` if that is not 0. */
void draw_value_line(generator *random, neatness neat, lf_type type, int64_t length, int64_t width,
                     test_case *self, operand which);

/* Gives an operand two counts, up to those limits. count_tensor views one of them. */
void draw_two_counts(generator *random, const int64_t limits[2], test_case *self, operand which,
                     int64_t counts[2]);
lf_tensor count_tensor(const lf_tensor *both, int which);
