/* The largest or smallest keys of each line. */
#ifndef LANEFOLD_TOPK_H
#define LANEFOLD_TOPK_H

#include "context.h"
#include "mask.h"

#endif
