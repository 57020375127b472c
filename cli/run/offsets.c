#include "run/offsets.h"

#include "base/fail.h"
#include "files/load.h"

void add_offsets_option(command_line *line, const char **argument) {
    const flag options[] = {
        {"offsets", 0, "FILE", read_text, argument,
         "work by segments of a 1-D input: segment s is the items from\n"
         "offsets[s] up to offsets[s + 1] (i32 or i64; .npy or FILE:NAME)"},
        {},
    };
    add_options(line, options);
}

offsets_file offsets_open(const char *argument) {
    if (!argument)
        return (offsets_file){};
    input_file file = input_open(argument, nullptr);
    if (file.count != 1)
        fail_usage("--offsets: %s holds %zu tensors; pick one as FILE:NAME", file.path, file.count);
    if (*file.tensors->problem)
        fail("%s: %s", argument, file.tensors->problem);
    return (offsets_file){file, input_load(file.tensors)};
}

void offsets_close(offsets_file *self) {
    if (self->items.type)
        input_unload(self->file.tensors, &self->items);
    input_close(&self->file);
}
