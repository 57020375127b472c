#include "run/selection.h"

#include "base/fail.h"
#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

static const char SEPARATORS[] = ",\r\n", BETWEEN[] = ",\r\n \t";

static void read_patterns(const char *name, const char *text, void *target) {
    pattern_list *list = target;
    if (!text[strspn(text, BETWEEN)])
        fail_usage("%s is empty", name);
    if (list->count == MOST_PATTERNS)
        fail_usage("%s is given more than %d times; join patterns with commas", name,
                   MOST_PATTERNS);
    list->arguments[list->count++] = text;
}

void add_selection_options(command_line *line, selection *self) {
    const flag options[] = {
        {"include", 0, "PATTERNS", read_patterns, &self->include,
         "convert only the tensors with these names, as in '*.mlp.*,wte.*'", true},
        {"exclude", 0, "PATTERNS", read_patterns, &self->exclude,
         "leave these as they are, even if they are included", true},
        {},
    };
    add_options(line, options);
}

/* Takes the first pattern off `*rest`, without spaces around it. It is to be freed. */
static char *next_pattern(const char **rest) {
    const char *start = *rest + strspn(*rest, BETWEEN),
               *end = *rest = start + strcspn(start, SEPARATORS);
    while (end > start && strchr(BETWEEN, end[-1]))
        end--;
    return end > start ? allocated(strndup(start, (size_t)(end - start))) : nullptr;
}

static bool matches(const char *pattern, const char *name) {
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

static bool lists(const pattern_list *list, const char *name) {
    bool found = false;
    for (size_t i = 0; !found && i < list->count; i++) {
        const char *rest = list->arguments[i];
        found = name && strcmp(rest, name) == 0;
        for (char *pattern; !found && (pattern = next_pattern(&rest)); free(pattern))
            found = matches(pattern, name);
    }
    return found;
}

static void check_list(const char *option, const pattern_list *list, const input_file *file) {
    for (size_t i = 0; i < list->count; i++) {
        const char *rest = input_find(file, list->arguments[i]) ? "" : list->arguments[i];
        for (char *pattern; (pattern = next_pattern(&rest)); free(pattern)) {
            size_t tensor = 0;
            while (tensor < file->count && !matches(pattern, file->tensors[tensor].name))
                tensor++;
            if (tensor == file->count)
                fail("%s \"%s\" matches no tensor of %s; a pattern must match the whole name, "
                     "and * stands for any text",
                     option, pattern, file->path);
        }
    }
}

void selection_check(const selection *self, const input_file *file) {
    if (!file->listed && self->include.count + self->exclude.count > 0)
        fail("--include and --exclude choose among the tensors of a whole safetensors file, but "
             "%s gives one array",
             file->path);
    check_list("--include", &self->include, file);
    check_list("--exclude", &self->exclude, file);
}

const char *selection_refuses(const selection *self, const stored_tensor *tensor) {
    if (lists(&self->exclude, tensor->name))
        return "excluded";
    return self->include.count == 0 || lists(&self->include, tensor->name) ? nullptr
                                                                           : "not included";
}
