#include "cases/crash.h"

#include "base/common.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *_Atomic notes[MOST_WORKERS];
static thread_local const char *own_note;

void set_crash_note(int worker, const char *note) { notes[worker] = own_note = note; }

static void print_note(const char *note) {
    static const char lead[] = "lanefold: died in ";
    if (note && write(STDERR_FILENO, lead, sizeof lead - 1) > 0)
        (void)!write(STDERR_FILENO, note, strlen(note));
}

/* On a thread that runs no case, any of them may be the cause. */
static void print_notes(void) {
    print_note(own_note);
    for (int worker = 0; worker < MOST_WORKERS && !own_note; worker++)
        print_note(notes[worker]);
}

static void on_signal(int number) {
    print_notes();
    signal(number, SIG_DFL);
    raise(number);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
[[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)(void));

void watch_for_crashes(void) {
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                  SIGABRT, SIGTRAP, SIGINT, SIGTERM};
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(print_notes);
    for (size_t i = 0; i < LENGTH(signals); i++)
        if (signal(signals[i], on_signal) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}
