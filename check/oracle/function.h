/* The oracle of every function of f16 and bf16, by MPFR. */
#pragma once

#include "oracle/format.h"

/* `half` is the format of the inputs. */
uint16_t function_result(const format *half, lf_function function, const uint16_t inputs[3]);
