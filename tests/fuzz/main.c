/* libFuzzer's entry point. GPUSIM_FUZZ names the target. */
#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    const Target *target = find_target(g_getenv("GPUSIM_FUZZ"));
    int file = memfd_create("input", 0);
    if (target == NULL || write(file, data, size) != (gssize)size)
        g_error("GPUSIM_FUZZ names no target, or the input cannot be stored");
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    target->feed(text != NULL ? text : "", path);
    close(file);
    return 0;
}
