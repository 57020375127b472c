/* The report of lanefold quantize. */
#pragma once

#include "files/input.h"
#include "quantized/loss.h"
#include "quantized/recipe.h"

/* What became of one tensor. */
typedef struct outcome {
    const char *kept; /* why it is not quantised, or null */
    size_t bytes;     /* afterwards */
    loss loss;
} outcome;

/* There is an outcome for each tensor of the input. */
void print_summary(const input_file *input, const recipe *how, const outcome *outcomes, bool json);
