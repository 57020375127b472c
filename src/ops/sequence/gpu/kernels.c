/* The GPU module of this family for items of one width. */
#include "ops/sequence/gpu/decode_items.h"
#include "ops/sequence/gpu/difference.h"
#include "ops/sequence/gpu/find.h"
#include "ops/sequence/gpu/rows.h"
