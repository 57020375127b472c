/* Moves by index. */
#ifndef LANEFOLD_GATHER_H
#define LANEFOLD_GATHER_H

#include "context.h"
#include "mask.h"

#endif
