/* Merges and searches of sorted keys. */
#ifndef LANEFOLD_MERGE_H
#define LANEFOLD_MERGE_H

#include "context.h"
#include "mask.h"

#endif
