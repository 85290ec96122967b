/* Keeps outputs off the files that the program reads, off read-only files and off each other. It holds for
 * the whole program, and threads may call it. Inputs and outputs may be named in any order: whichever comes
 * second gets the error. output_open() and output_finish() ask again, so nothing is written past it. */
#pragma once

#include <gpusim/gpusim.h>

/* Names the files that something was loaded from. */
gboolean guard_inputs(const GpusimFileSet *files, GError **error);

/* Names an input as gpusim_file_set_add() does. `path` may be NULL. */
gboolean guard_input(const char *path, GError **error);

/* Names the plug-ins among policies, which are given as to --policy and may be NULL. */
gboolean guard_policies(const char *specs, GError **error);

/* Names the file that an option is to write, before the work begins. `path` may be NULL. */
gboolean guard_output(const char *option, const char *path, GError **error);

/* Keeps a file for `owner`, which may read it and write it anew, as a study does its results. */
gboolean guard_reserve(const char *owner, const char *path, GError **error);

/* Fails if the file at `path` is an input or is read-only. */
gboolean guard_may_replace(const char *path, GError **error);
