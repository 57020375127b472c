#include "files/load.h"

#include "base/copy.h"
#include "base/fail.h"
#include "base/item.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

array input_load(const stored_tensor *tensor) {
    array loaded = tensor->items;
    const char *from = loaded.data;
    size_t size = lf_type_size(loaded.type);
    if (size <= 1 || (!tensor->big_endian && (uintptr_t)from % size == 0))
        return loaded;
    array_allocate(&loaded);
    copy_on_threads(loaded.data, from, array_bytes(&loaded), tensor->big_endian ? size : 1);
    return loaded;
}

void input_unload(const stored_tensor *tensor, array *loaded) {
    if (loaded->data != tensor->items.data)
        array_free(loaded);
}

void input_make_plain(stored_tensor *tensor) {
    if (!tensor->big_endian && !tensor->items.column_major)
        return;
    array loaded = input_load(tensor), plain = array_like(&loaded, loaded.type);
    array_allocate(&plain);
    array from = loaded, to = plain;
    from.type = to.type = unsigned_type(lf_type_bits(plain.type)); /* a NaN keeps its bits */
    cast_on_host(&to, &from, 0);
    input_unload(tensor, &loaded);
    *tensor = (stored_tensor){tensor->name, plain, .copied = true, .bytes = tensor->bytes};
}

void input_read(const input_file *file, const stored_tensor *tensor, size_t offset, size_t bytes,
                void *to) {
    const char *from = (const char *)tensor->items.data + offset;
    if (tensor->copied) {
        memcpy(to, from, bytes);
        return;
    }
    for (size_t done = 0; done < bytes;) {
        ssize_t count =
            pread(file->descriptor, (char *)to + done, bytes - done, from + done - file->bytes);
        if (count <= 0)
            fail("cannot read %s: %s", file->path,
                 count ? strerror(errno) : "it shrank while it was being read");
        done += (size_t)count;
    }
}
