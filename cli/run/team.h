/* Threads that share out the pieces of a tensor. Each takes a piece through all its steps while it
 * is in the cache, with contexts and memory of its own. */
#pragma once

#include "files/output.h"
#include "print/progress.h"
#include "run/device.h"

enum { ROOMS = 5 };

typedef struct worker {
    processor device, host;
    struct {
        void *memory;
        size_t bytes;
    } rooms[ROOMS];
} worker;

typedef struct team {
    worker *workers;
    size_t count;
    size_t piece_items; /* a good size for the device */
    progress bar;
} team;

typedef void piece_task(worker *self, size_t index, void *user);

/* `output` is begun, or null. If it is a pipe, one worker takes the pieces in order. */
void team_open(team *self, device_choice device, const output_file *output);
void team_close(team *self);

/* Calls `task` once with each index under `count`, and waits. */
void team_run(team *self, size_t count, piece_task *task, void *user);

/* Copies a tensor that passes through to its place in the output, and advances the bar. */
void team_copy(team *self, const input_file *input, const stored_tensor *tensor,
               output_file *output, size_t index);

/* An array like `items` in one of the worker's rooms, whose earlier content is lost. */
array worker_array(worker *self, int room, const array *items, lf_type type);
