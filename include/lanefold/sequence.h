/* Differences, searches and expansions of a sequence. */
#ifndef LANEFOLD_SEQUENCE_H
#define LANEFOLD_SEQUENCE_H

#include "context.h"
#include "mask.h"

#endif
