#include "cases/case.h"

const family search_cases = {"search"};
