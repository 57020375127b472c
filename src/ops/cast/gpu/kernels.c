/* The GPU modules of cast, one for each kernel. */
#include "ops/common/variant.h"

#define LF_KERNEL_FILE(name) LF_STRING(ops / cast / gpu / name.h)
#include LF_KERNEL_FILE(LF_CLASS)
