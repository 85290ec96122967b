/* The folder of a collection. Its collect.ini says what was asked for and whether it is finished; until then,
 * all else lies in a subfolder that only the owner can read. */
#pragma once

#include <glib.h>

#define STATE_FILE "collect.ini"

typedef struct {
    gint64 history_from; /* jobs from here to `from` give the past usage */
    gint64 from, to;
    gboolean anonymize;

    /* These may differ when a collection is resumed. */
    gint64 piece_s;
    guint32 timeout_s;
    gboolean no_steps, no_scripts, no_usage;
} Order;

typedef struct {
    const char *path;
    char *staging;
    char *asked; /* the options that make the order, as they were typed, since "now" moves on */
    Order order;
    gboolean is_finished;
    int lock; /* a descriptor plus 1 */
} Folder;

/* The text of collect.ini. The caller frees it. */
char *folder_state(const char *asked, const Order *order, gboolean is_finished);

/* Makes the folder, or takes up one that was begun with the same options, and then its order holds. */
gboolean folder_open(Folder *folder, const char *path, const char *asked, const Order *order, GError **error);

/* The text of a staged file, or NULL. The caller frees it. */
char *folder_read(const Folder *folder, const char *name);

/* Stages a file, whole or not at all. */
gboolean folder_write(const Folder *folder, const char *name, const char *text, GError **error);

/* Moves the staged files whose names match into the folder, and removes the rest. */
gboolean folder_finish(Folder *folder, const char *pattern, GError **error);

void folder_clear(Folder *folder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)
