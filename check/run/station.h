/* One thread's place of work: a context, and the memory of a batch on its device. */
#pragma once

#include "kernels/cpu.h"

typedef struct station {
    lf_device device;
    lf_context *context;
    const cpu_kernels *cpu; /* the host's, whatever the device */
    size_t capacity;        /* in items */
    void *inputs[3], *expected, *got;
    stairs *stairs;
    /* The list of a judging, where kernels do it. */
    lf_check_tally *tallies;
    uint32_t *finders;
} station;

/* Close a station after a failure too. */
lf_status open_station(station *self, lf_device device, const lf_check_options *options);
void close_station(station *self);

/* Launches one of the checker's kernels, with up to a thread for each piece of `work`. */
lf_status launch(lf_context *context, lf_device device, const char *kernel, size_t work,
                 const void *arguments, size_t argument_bytes);

/* Copies in either direction, and waits. */
lf_status copy(lf_context *context, void *to, const void *from, size_t bytes);

/* Fills the inputs and the expected results. */
lf_status make_sweep_batch(const station *self, sweeping job);

lf_status poison_output(const station *self, size_t bytes);

/* Adds the even and the odd items of the station's batch to two tallies. */
lf_status judge_batch(const station *self, judging job, lf_check_tally tallies[2]);
