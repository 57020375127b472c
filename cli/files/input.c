#include "files/input.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/memory.h"
#include "base/text.h"
#include "files/npy.h"
#include "files/raw.h"
#include "files/safetensors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Cuts FILE:NAME at the first colon that ends a file's name. Either part may hold colons. */
static const char *split_name(char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return nullptr;
    for (char *colon = strchr(path, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return colon + 1;
        *colon = ':';
    }
    return nullptr;
}

static void map(input_file *file) {
    if (strcmp(file->path, "-") == 0)
        fail("standard input cannot be mapped; save the data to a file first");
    /* Without O_NONBLOCK, opening a pipe waits for a writer. */
    file->descriptor = open(file->path, O_RDONLY | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0)
        fail("cannot open %s: %s", file->path, strerror(errno));
    mode_t mode = file->status.st_mode;
    if (S_ISDIR(mode))
        fail("%s is a directory, not a file", file->path);
    if (!S_ISREG(mode))
        fail("%s is a %s, which cannot be mapped; save the data to a file first", file->path,
             S_ISFIFO(mode) ? "pipe" : "device");
    file->size = (size_t)file->status.st_size;
    file->bytes = mmap(nullptr, MAX(file->size, 1), PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (file->bytes == MAP_FAILED)
        fail("cannot map %s: %s", file->path, strerror(errno));
    /* Where the file system allows it, the kernel then reads and maps a huge page at a time. */
    madvise(file->bytes, file->size, MADV_HUGEPAGE);
}

static void refuse_foreign(const input_file *file) {
    static const struct {
        const char *magic, *what;
    } formats[] = {
        {"PK\3\4", "a zip archive, such as .npz or a PyTorch checkpoint"},
        {"\x1F\x8B\x08", "compressed with gzip"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd"},
        {"\x89HDF", "an HDF5 file"},
        {"GGUF", "a GGUF file"},
        {"version https://git-lfs", "a Git LFS pointer, whose data was never fetched"},
    };
    for (size_t i = 0; i < LENGTH(formats); i++) {
        size_t length = strlen(formats[i].magic);
        if (file->size >= length && memcmp(file->bytes, formats[i].magic, length) == 0)
            fail("%s is %s; lanefold reads .npy, safetensors and raw files", file->path,
                 formats[i].what);
    }
}

/* The content decides the format, since caches keep files under names of their own. */
static void read_contents(input_file *file, const raw_format *raw) {
    if (npy_recognise(file))
        return npy_read(file, raw->type);
    if (safetensors_recognise(file))
        return safetensors_read(file);
    if (!raw->type || !raw->shape.given)
        refuse_foreign(file);
    bool npy = has_suffix(file->path, ".npy"), safetensors = has_suffix(file->path, ".safetensors");
    if (file->size == 0 && (npy || safetensors || !raw->type))
        fail("%s is empty", file->path);
    if (npy)
        fail("%s is not a .npy file: it does not start with \\x93NUMPY", file->path);
    if (safetensors)
        return safetensors_read(file);
    if (raw->type)
        raw_read(file, raw);
}

stored_tensor *input_find(const input_file *file, const char *name) {
    json_t *place = file->listed ? json_object_get(file->places, name) : nullptr;
    return place ? file->tensors + json_integer_value(place) : nullptr;
}

static void pick(input_file *file, const char *name) {
    if (!file->listed)
        fail("%s has no named tensors, so \":%s\" picks nothing", file->path, name);
    const stored_tensor *tensor = input_find(file, name);
    if (!tensor)
        fail("%s has no tensor named \"%s\"; lanefold info lists a file's tensors", file->path,
             name);
    file->tensors[0] = *tensor;
    file->left_out = file->count - 1;
    file->count = 1;
    file->listed = false;
}

input_file input_open_whole(const char *argument, const raw_format *raw, const char **name) {
    input_file file = {.path = allocated(strdup(argument))};
    *name = split_name(file.path);
    map(&file);
    read_contents(&file, raw ? raw : &(raw_format){});
    if (!file.tensors)
        fail("%s is neither .npy nor safetensors%s", file.path,
             raw ? "; if it holds raw binary items, give --dtype and --shape" : "");
    return file;
}

input_file input_open(const char *argument, const raw_format *raw) {
    const char *name;
    input_file file = input_open_whole(argument, raw, &name);
    if (name)
        pick(&file, name);
    if (raw && !raw->advisory)
        raw_check_agreement(&file, raw);
    return file;
}

void fail_tensor(const input_file *file, const char *name, const char *problem) {
    fail("%s%s%s: %s", file->path, name ? ":" : "", name ? name : "", problem);
}

void input_close(input_file *file) {
    if (!file->bytes)
        return;
    for (size_t i = 0; i < file->count; i++)
        if (file->tensors[i].copied)
            array_free(&file->tensors[i].items);
    munmap(file->bytes, MAX(file->size, 1));
    close(file->descriptor);
    json_decref(file->header);
    json_decref(file->places);
    free(file->tensors);
    free(file->path);
}

void input_add_tensors(input_file *file, size_t count) {
    file->tensors = allocated(calloc(MAX(count, 1), sizeof *file->tensors));
    file->count = count;
}

void input_require_size(const input_file *file, size_t offset, size_t bytes, const char *part) {
    size_t left = file->size - MIN(offset, file->size);
    if (bytes > left)
        fail("%s is truncated: %s needs %zu bytes, but only %zu are there", file->path, part, bytes,
             left);
}
