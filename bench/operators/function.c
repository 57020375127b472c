/* The build chooses the function. */
#include "functions.h"

#ifdef LF_COMPARE
#include <lanefold/kernel/custom/comparison.h>
#else
#include <lanefold/kernel/custom/predicate.h>
#endif
