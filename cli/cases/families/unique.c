#include "cases/case.h"

const family unique_cases = {"unique"};
