/* Interned text: each distinct string becomes a small integer. */
#pragma once

#include <glib.h>

/* 0 is the empty string. */
typedef guint32 Name;

typedef struct Names Names;

Names *names_new(void);
/* Begins with all the names of `base`, which must outlive it and take no more. */
Names *names_new_over(const Names *base);

/* The copy gives each text the same name. It rests on the base of `names`, or else on `names`. */
Names *names_copy(const Names *names);
void names_free(Names *names);

/* Bytes that are not UTF-8 are replaced in what names_text() returns. */
Name names_intern(Names *names, const char *text);

/* 0 if the text was never interned. */
Name names_find(const Names *names, const char *text);

const char *names_text(const Names *names, Name name);
guint names_count(const Names *names);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)
