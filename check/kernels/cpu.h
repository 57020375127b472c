/* The checker's loops on the CPU, which are compiled for each instruction set. */
#pragma once

#include "kernels/judge.h"
#include "kernels/sweep.h"

typedef struct cpu_kernels {
    /* A swapped batch must follow its unswapped one. */
    void (*make)(const sweeping *job);
    /* The right results of a binary function. */
    void (*expect)(const lf_check_task *task, const uint16_t *a, const uint16_t *b, void *results,
                   size_t count);
    bool (*all_right)(const judging *job);
    void (*call_header)(const lf_check_batch *batch, int lanes);
    void (*call_halves)(const lf_check_batch *batch);
} cpu_kernels;

/* Those of the instruction set that a CPU context gets by default. */
lf_status choose_cpu_kernels(const cpu_kernels **kernels);

#define PASTE(a, b) PASTE_TOKENS(a, b)
#define PASTE_TOKENS(a, b) a##b
#define FOR_ISA(name) PASTE(name##_, ISA)

#ifdef ISA
void FOR_ISA(call_header)(const lf_check_batch *batch, int lanes);
void FOR_ISA(call_halves)(const lf_check_batch *batch);
#endif

/* Before a loop whose arrays do not overlap. */
#define VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")

/* These call `each` with the names of the binary functions. */
#define EACH_BINARY_ARITHMETIC(each)                                                               \
    each(ADD) each(SUB) each(MUL) each(DIV) each(ADD_SAT) each(SUB_SAT) each(MUL_SAT) each(MIN)    \
        each(MAX) each(FMIN) each(FMAX)
#define EACH_COMPARISON(each)                                                                      \
    each(EQ) each(NE) each(LT) each(LE) each(GT) each(GE) each(EQU) each(NEU) each(LTU) each(LEU)  \
        each(GTU) each(GEU)
