/* The build chooses the operator. */
#include "witnesses.h"

#include <lanefold/kernel/custom/operator.h>
