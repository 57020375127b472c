/* Reductions and scans by key. */
#ifndef LANEFOLD_KEYED_H
#define LANEFOLD_KEYED_H

#include "context.h"
#include "mask.h"

#endif
