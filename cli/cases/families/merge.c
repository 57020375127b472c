#include "cases/case.h"

const family merge_cases = {"merge"};
