/* The kernel kit: primitives for the warps and blocks of a kernel. Start with kernel/group.h. */
#ifndef LANEFOLD_KERNEL_H
#define LANEFOLD_KERNEL_H

#include "kernel/exchange.h"
#include "kernel/histogram.h"
#include "kernel/load.h"
#include "kernel/merge_sort.h"
#include "kernel/neighbours.h"
#include "kernel/operators.h"
#include "kernel/radix_sort.h"
#include "kernel/rank.h"
#include "kernel/reduce.h"
#include "kernel/runs.h"
#include "kernel/scan.h"
#include "kernel/warp.h"

#endif
