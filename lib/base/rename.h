/* SPDX-License-Identifier: MIT */
/* Giving a file a name without destroying another file. */
#ifndef PMCSHIM_BASE_RENAME_H
#define PMCSHIM_BASE_RENAME_H

/*
 * Returns 0, -EEXIST if @to is taken, -EOPNOTSUPP if the file system cannot tell, or another errno.
 * It may take two steps, so no other process may put a file at @from meanwhile.
 */
int pmcshim_rename_to_new(const char *from, const char *to);

#endif
