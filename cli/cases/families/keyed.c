#include "cases/case.h"

const family keyed_cases = {"keyed"};
