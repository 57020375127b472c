#include "files/whole_file.h"

#include "base/common.h"
#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_SIZE = 8 << 20 };

static void require(const whole_file *file, bool succeeded) {
    if (!succeeded)
        fail("cannot write %s: %s", file->path, strerror(errno));
}

static bool is_standard_output(const struct stat *status) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* `old` describes the file to be replaced, or is null. */
static void open_temporary(whole_file *file, const struct stat *old) {
    file->target = old ? realpath(file->path, nullptr) : strdup(file->path);
    require(file, file->target && (!old || access(file->target, W_OK) == 0));
    const char *slash = strrchr(file->target, '/');
    int directory = slash ? (int)(slash + 1 - file->target) : 0;
    char *temporary;
    require(file, asprintf(&temporary, "%.*s.lanefold-XXXXXX", directory, file->target) > 0);
    file->temporary = temporary;
    remove_on_failure(file->temporary);
    file->descriptor = mkstemp(file->temporary);
    require(file, file->descriptor >= 0);
    /* Either may be refused, by the file system or for lack of privilege, and no data is lost. */
    if (old)
        fchown(file->descriptor, old->st_uid, old->st_gid);
    fchmod(file->descriptor, old ? old->st_mode & ACCESSPERMS : new_file_mode());
}

void whole_file_begin(whole_file *file, const char *path) {
    *file = (whole_file){.path = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    require(file, exists || errno == ENOENT);
    file->shares_standard_output = exists && is_standard_output(&old) && !S_ISCHR(old.st_mode);
    if (exists && is_standard_output(&old))
        file->descriptor = dup(STDOUT_FILENO);
    else if (exists && !S_ISREG(old.st_mode))
        file->descriptor = open(path, O_WRONLY);
    else
        open_temporary(file, exists ? &old : nullptr);
    require(file, file->descriptor >= 0);
}

/* Small writes are also quicker into blocks that exist. Not every file system can do it. */
void whole_file_reserve(whole_file *file, size_t size) {
    if (file->temporary && size > 0 && fallocate(file->descriptor, 0, 0, (off_t)size) != 0)
        require(file, errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
}

static ssize_t write_some(whole_file *file, size_t offset, const void *bytes, size_t size) {
    if (file->temporary)
        return pwrite(file->descriptor, bytes, size, (off_t)offset);
    if (offset != file->position)
        require(file, lseek(file->descriptor, (off_t)offset, SEEK_SET) >= 0);
    ssize_t written = write(file->descriptor, bytes, size);
    file->position = offset + (size_t)written;
    return written;
}

void whole_file_write(whole_file *file, size_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write_some(file, offset + done, (const char *)bytes + done,
                                     MIN(size - done, WRITE_SIZE));
        require(file, written > 0);
        done += (size_t)written;
        /* The disk starts on what there is while more is made, which shortens the fsync. */
        if ((file->written += (size_t)written) % WRITE_SIZE < (size_t)written)
            sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
}

/* The temporary file's directory exists, even if the target does not yet. */
static char *directory_of(const whole_file *file) {
    char *path = realpath(file->temporary, nullptr);
    require(file, path != nullptr);
    *strrchr(path, '/') = '\0';
    return path;
}

bool whole_files_clash(const whole_file *first, const whole_file *second) {
    if (!first->temporary || !second->temporary)
        return false;
    char *here = directory_of(first), *there = directory_of(second);
    bool same =
        strcmp(here, there) == 0 && strcmp(basename(first->target), basename(second->target)) == 0;
    free(here);
    free(there);
    return same;
}

void whole_file_commit(whole_file *file) {
    require(file, !file->temporary || fsync(file->descriptor) == 0);
    require(file, close(file->descriptor) == 0);
    require(file, !file->temporary || rename(file->temporary, file->target) == 0);
    if (file->temporary)
        keep_on_failure(file->temporary);
    free(file->temporary);
    free(file->target);
}
