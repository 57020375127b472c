/* The GPU module of the radix sort, for keys of one width. */
#include "ops/sort/gpu/radix/steps.h"
#include "ops/sort/gpu/radix/survey.h"
