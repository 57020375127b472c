/* A command's options: one table drives both the parsing and --help. */
#pragma once

#include <stddef.h>

/* Stores the value that `text` spells, or fails as wrong usage. `name` is for the message. */
typedef void flag_reader(const char *name, const char *text, void *target);

typedef struct flag {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its name in the help; null if the option takes none */
    flag_reader *read;
    void *target;
    const char *help;
    bool repeats; /* it may be given several times */
} flag;

enum { MOST_OPTIONS = 32 };

typedef struct command_line {
    const char *name;     /* "profile reduce" */
    const char *synopsis; /* what follows the name */
    const char *about;    /* printed above the options */
    const char *examples; /* printed below them */
    int least_operands, most_operands;
    flag options[MOST_OPTIONS];
    size_t option_count;
} command_line;

/* Copies options up to one without a name. */
void add_options(command_line *line, const flag *options);

/* Reads the options of argv[1] onward, and returns the operands, which end with a null. Handles
 * --help and wrong usage, and does not return from either. */
char **parse_command_line(command_line *line, int argc, char **argv);
