/* What a calibration found: lines in slurm.conf's syntax that complete a site's files. */
#pragma once

#include <glib.h>

/* Both arrays are of strings, and NULL-terminated. */
typedef struct {
    GPtrArray *lines;
    GPtrArray *places; /* what a message calls each line */
} LineList;

void line_list_init(LineList *list);
void line_list_clear(LineList *list);
void line_list_add(LineList *list, const char *line, const char *place);
void line_list_add_all(LineList *list, const LineList *more);

static inline const char *const *line_list_get(const LineList *list)
{
    return (const char *const *)list->lines->pdata;
}

typedef struct {
    char *path; /* of the file that holds them, or NULL */
    LineList best;
    GArray *alternatives; /* of LineList: other models, each of which is laid over `best` */
} Fitted;

Fitted *fitted_new(const char *path);
Fitted *fitted_copy(const Fitted *fitted);
void fitted_free(Fitted *fitted);

/* The new one is empty, and valid until the next is added. */
LineList *fitted_add_alternative(Fitted *fitted);

/* Whether both have the same best model. Either may be NULL. */
gboolean fitted_equal(const Fitted *a, const Fitted *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fitted, fitted_free)
