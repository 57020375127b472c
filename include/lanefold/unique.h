/* Distinct items, and runs of equal ones. */
#ifndef LANEFOLD_UNIQUE_H
#define LANEFOLD_UNIQUE_H

#include "context.h"
#include "mask.h"

#endif
