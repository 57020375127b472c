#include "print/progress.h"

#include "base/common.h"
#include "base/fail.h"
#include "base/threads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char FILLED[] = "##############################";
static const double SECONDS_BETWEEN = 0.1;
enum { USUAL_COLUMNS = 80, WIDTH = sizeof FILLED - 1 };

size_text size_to_text(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1000;
    size_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return result;
}

/* A line that wrapped could not be drawn over, so a narrow terminal cuts it short. */
static void draw(const progress *self, size_t done, double seconds) {
    double share = self->total ? (double)done / (double)self->total : 1;
    struct winsize window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char line[128], left[32] = "";
    if (share > 0 && share < 1 && seconds >= 1)
        snprintf(left, sizeof left, ", %.0f s left", seconds / share - seconds);
    snprintf(line, MIN(sizeof line, (size_t)(window.ws_col ? window.ws_col : USUAL_COLUMNS)),
             "%s %3d%% [%-*.*s]%s%s%s", self->verb, (int)(100 * share), WIDTH,
             (int)((int)WIDTH * share), FILLED, self->sizeless ? "" : " of ",
             self->sizeless ? "" : size_to_text((double)self->total).text, left);
    show_status(line);
}

static void begin(progress *self, const char *verb, size_t total, bool sizeless) {
    double now = seconds_now();
    *self = (progress){isatty(STDERR_FILENO) ? verb : nullptr, total, now, 0, now, sizeless};
    if (self->verb)
        draw(self, 0, 0);
}

void progress_begin(progress *self, const char *verb, size_t total) {
    begin(self, verb, total, false);
}

void progress_begin_share(progress *self, const char *verb) { begin(self, verb, 1 << 20, true); }

void progress_reach(progress *self, double share) {
    progress_advance(self, (size_t)(share * (double)self->total) - self->done);
}

void progress_advance(progress *self, size_t bytes) {
    if (!self->verb)
        return;
    size_t done = self->done += bytes;
    double now = seconds_now(), drawn = self->drawn;
    if (done == self->total || (now >= drawn + SECONDS_BETWEEN &&
                                atomic_compare_exchange_strong(&self->drawn, &drawn, now)))
        draw(self, done, now - self->start);
}

void progress_end(progress *self) {
    self->verb = nullptr;
    show_status("");
}
