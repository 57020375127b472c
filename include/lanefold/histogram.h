/* Histograms. */
#ifndef LANEFOLD_HISTOGRAM_H
#define LANEFOLD_HISTOGRAM_H

#include "context.h"
#include "mask.h"

#endif
