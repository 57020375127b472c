#include "cases/case.h"

const family sequence_cases = {"sequence"};
