/* The GPU module that merges and searches keys of one width. */
#include "ops/merge/gpu/merge.h"
#include "ops/merge/gpu/search.h"
