/* The GPU module of histograms, for words of one width. */
#include "ops/histogram/gpu/deal.h"
#include "ops/histogram/gpu/few.h"
#include "ops/histogram/gpu/prepare.h"

#if WORD_BITS == 32
#include "ops/histogram/gpu/buckets.h"
#include "ops/histogram/gpu/bytes.h"
#endif
