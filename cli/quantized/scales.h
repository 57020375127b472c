/* A tensor's scales, which are held whole and row-major while its pieces come and go. */
#pragma once

#include "files/input.h"
#include "quantized/recipe.h"

/* Returns why `stored` cannot be the `wanted` scales or tensor scale, or null. Codes may be u8, an
 * f32 may be any float, and the shapes may differ in lengths of 1, or in that `stored` is flat. */
const char *scales_misfit(const stored_tensor *stored, const array *wanted);

/* Reads scales that fit, in the recipe's layout, into new memory. */
array load_scales(const input_file *file, stored_tensor *stored, const recipe *how,
                  const array *wide);

float load_tensor_scale(const input_file *file, stored_tensor *stored);

/* Replaces row-major scales with those of the recipe's layout. */
void lay_out_scales(array *scales, const recipe *how, const array *wide);
