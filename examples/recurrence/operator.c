/* Two steps in a row make one step. That is associative, and not commutative. */
#include "step.h"

static step compose(step earlier, step later) {
    return (step){later.scale * earlier.scale, later.scale * earlier.shift + later.shift};
}

#define LF_ITEM step
#define LF_COMBINE compose
#define LF_IDENTITY ((step){1, 0})
#include <lanefold/kernel/custom/operator.h>
