/* Lanefold's host interface: C11, and valid C++. */
#ifndef LANEFOLD_H
#define LANEFOLD_H

#include "lanefold/cast.h"
#include "lanefold/context.h"
#include "lanefold/custom.h"
#include "lanefold/device.h"
#include "lanefold/gather.h"
#include "lanefold/histogram.h"
#include "lanefold/keyed.h"
#include "lanefold/mask.h"
#include "lanefold/math.h"
#include "lanefold/merge.h"
#include "lanefold/module.h"
#include "lanefold/operator.h"
#include "lanefold/quantize.h"
#include "lanefold/reduce.h"
#include "lanefold/scan.h"
#include "lanefold/select.h"
#include "lanefold/sequence.h"
#include "lanefold/sort.h"
#include "lanefold/status.h"
#include "lanefold/tensor.h"
#include "lanefold/topk.h"
#include "lanefold/unique.h"

#endif
