/* Selection and partition. */
#ifndef LANEFOLD_SELECT_H
#define LANEFOLD_SELECT_H

#include "context.h"
#include "mask.h"

#endif
