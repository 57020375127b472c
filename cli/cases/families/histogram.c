#include "cases/case.h"

const family histogram_cases = {"histogram"};
