/* The options that say how to round, for casts and quantisation. */
#pragma once

#include "arguments/options.h"

#include <lanefold/cast.h>

flag_reader read_rounding; /* lf_rounding */

void add_rounding_options(command_line *line, lf_cast_options *options);

/* Fails as wrong usage if a seed would be ignored. */
void check_rounding(const lf_cast_options *options);
