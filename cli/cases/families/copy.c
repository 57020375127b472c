#include "cases/case.h"

const family copy_cases = {"copy"};
