#include "cases/case.h"

const family gather_cases = {"gather"};
