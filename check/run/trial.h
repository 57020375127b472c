/* Trying subjects on batches, and keeping their reports. */
#pragma once

#include "run/station.h"

#include <pthread.h>

/* Neighbouring subjects that get the same inputs, and a thread's means to judge them. */
typedef struct trial {
    const station *station;
    const lf_check_options *options;
    const lf_check_subject *subjects;
    lf_check_report *reports;
    size_t count;
    pthread_mutex_t *lock; /* of the reports */
    format from, to;
} trial;

/* Which of a task's inputs a station holds. */
typedef struct stretch {
    uint64_t position;    /* of the first, among all that a subject with two lanes gets */
    uint64_t first_index; /* for stochastic rounding */
    size_t count;
    bool swapped; /* this is the second round, for those subjects alone */
} stretch;

bool has_pairs(const trial *self);

/* The subjects from `first` on that have its task. */
trial same_task(const trial *self, size_t first);

/* Runs subjects of one task on the station's batch, and reports where they differ. */
lf_status try_batch(const trial *self, stretch batch);

/* Reports that so many inputs were tried, or twice that with two lanes. */
void count_tried(const trial *self, uint64_t inputs);

lf_status run_list(const trial *subjects);

/* A sweep is cut into this many parts, for threads to share. */
enum { SWEEP_PARTS = 16 };

lf_status run_sweep(const trial *self, uint32_t part);

/* Fails if MPFR gives another result for these operands than the integer oracle did. */
lf_status confirm_binary(const trial *self, uint16_t a, uint16_t b, uint64_t result);
