#include "cases/case.h"

const family topk_cases = {"topk"};
