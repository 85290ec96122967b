/* Where tests find and write files. Paths and texts stay valid until the test ends. */
#pragma once

#include <criterion/criterion.h>
#include <glib.h>

/* Has `release` called on `object` when the test ends, latest first. Returns `object`. */
gpointer keep(gpointer object, GDestroyNotify release);

/* Text formatted as by printf. */
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A path in a folder of the test's own, which is removed when the test ends. */
const char *temp_path(const char *name);

/* Writes a file there, making the folders in `name`, and returns its path. */
const char *temp_file(const char *name, const char *text);

const char *file_text(const char *path);

/* A path under the project's root. */
const char *source_path(const char *relative);

/* A path in the reference data, which is not part of the project: $GPUSIM_REFERENCE_DATA, or else
 * ../shared from the project's root. Skips the test, saying so, if the path does not exist. */
const char *reference_path(const char *relative);

gboolean contains(const char *text, const char *part);

#define assert_contains(text, part) assert_contains_at(__FILE__, __LINE__, text, part)
void assert_contains_at(const char *file, int line, const char *text, const char *part);
