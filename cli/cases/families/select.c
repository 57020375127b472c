#include "cases/case.h"

const family select_cases = {"select"};
