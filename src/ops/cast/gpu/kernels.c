/* The GPU modules of cast, one for each kernel. */
#include "ops/common/variant.h"

#include LF_STRING(LF_CLASS.h)
