/* The build chooses the operator. */
#include "operators.h"

#include <lanefold/kernel/custom/operator.h>
