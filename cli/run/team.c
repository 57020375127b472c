#include "run/team.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/threads.h"
#include "files/load.h"

enum {
    MOST_WORKERS = 16,         /* more only wait for the file */
    CPU_PIECE_ITEMS = 1 << 16, /* all of a piece's rooms fit a core's cache */
    GPU_PIECE_ITEMS = 1 << 21,
    MOST_GPU_WORKERS = 4,
    COPIED_BYTES = 1 << 18,
};

void team_open(team *self, device_choice device, const output_file *output) {
    lf_device chosen = device.given ? device.device : HOST;
    bool gpu = chosen.kind != LF_DEVICE_CPU && chosen.kind != LF_DEVICE_EMULATOR;
    size_t threads = output && !output->file.temporary ? 1 : thread_count();
    *self = (team){.count = MIN(threads, (size_t)(gpu ? MOST_GPU_WORKERS : MOST_WORKERS)),
                   .piece_items = gpu ? GPU_PIECE_ITEMS : CPU_PIECE_ITEMS};
    self->workers = allocated(calloc(self->count, sizeof *self->workers));
    lf_context_options alone = {.size = sizeof alone, .threads = 1};
    for (worker *each = self->workers; each < self->workers + self->count; each++) {
        each->device = processor_open(chosen, chosen.kind == LF_DEVICE_CPU ? &alone : nullptr);
        each->host = processor_open(HOST, &alone);
    }
}

void team_close(team *self) {
    progress_end(&self->bar);
    for (worker *each = self->workers; each < self->workers + self->count; each++) {
        processor_close(&each->device);
        processor_close(&each->host);
        for (int room = 0; room < ROOMS; room++)
            buffer_free(each->rooms[room].memory, each->rooms[room].bytes);
    }
    free(self->workers);
}

typedef struct queue {
    team *team;
    size_t count;
    piece_task *task;
    void *user;
    _Atomic size_t next;
} queue;

static void work(size_t thread, void *user) {
    queue *self = user;
    for (size_t index; (index = self->next++) < self->count;)
        self->task(&self->team->workers[thread], index, self->user);
}

void team_run(team *self, size_t count, piece_task *task, void *user) {
    if (count > 0)
        run_on_threads(MIN(self->count, count), work, &(queue){self, count, task, user});
}

array worker_array(worker *self, int room, const array *items, lf_type type) {
    array result = array_like(items, type);
    size_t bytes = MAX(array_bytes(&result), 1);
    if (bytes > self->rooms[room].bytes) {
        buffer_free(self->rooms[room].memory, self->rooms[room].bytes);
        self->rooms[room].memory = buffer_allocate(bytes);
        self->rooms[room].bytes = bytes;
    }
    result.data = self->rooms[room].memory;
    return result;
}

typedef struct copying {
    team *team;
    const input_file *input;
    const stored_tensor *tensor;
    output_file *output;
    size_t index;
} copying;

static void copy_piece(worker *self, size_t index, void *user) {
    const copying *job = user;
    size_t offset = index * COPIED_BYTES, bytes = MIN(job->tensor->bytes - offset, COPIED_BYTES);
    void *room = worker_array(self, 0, &(array){.rank = 1, .shape = {COPIED_BYTES}}, LF_U8).data;
    input_read(job->input, job->tensor, offset, bytes, room);
    output_write_copy(job->output, job->index, offset, room, bytes);
    progress_advance(&job->team->bar, bytes);
}

void team_copy(team *self, const input_file *input, const stored_tensor *tensor,
               output_file *output, size_t index) {
    team_run(self, howmany(tensor->bytes, COPIED_BYTES), copy_piece,
             &(copying){self, input, tensor, output, index});
}
