// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cmd/record/heap_census.h"
#include "util/dict.h"
#include "util/memory.h"

#define MAX_WARNINGS	10
#define START_NS	1000000000

#define IN_PID_NAMESPACE "it is in another pid namespace; record inside that"
#define IS_CUT_OFF	"it is in both another IPC and another network namespace; record inside those"
#define IS_OTHER_USER	"it runs as another user; record as that one"
#define LACKS_LIBRARY	"it is static, 32-bit or set-uid, or did not get pmcread's environment or library"
#define HAS_ENDED	"it could not be examined in time. Either " LACKS_LIBRARY \
			", or it is in another network namespace and also runs as another user or in another pid or IPC namespace"

/* The rings of different CPUs, and the log, are not in one order. So notes are sorted at the end. */
struct census_note {
	uint64_t time;		/* first, for compare_u64() */
	enum { NOTE_FORK, NOTE_EXEC, NOTE_REFUSAL, NOTE_GREETING } kind;
	uint32_t pid, parent;
	char name[16];
	const char *reason;	/* why no greeting would follow */
};

struct process {
	bool of_command;
	struct census_note *exec;	/* its latest */
};

static void add_note(struct heap_census *census, struct census_note note)
{
	census->notes = xgrow(census->notes, census->count, sizeof(note));
	census->notes[census->count++] = note;
}

/* 0 if the process has ended, or is not ours to look at. */
static ino_t namespace_of(uint32_t pid, const char *kind)
{
	struct stat status;
	char path[40];

	snprintf(path, sizeof(path), "/proc/%u/ns/%s", pid, kind);
	return stat(path, &status) ? 0 : status.st_ino;
}

static bool shares_namespace(uint32_t pid, const char *kind)
{
	return namespace_of(pid, kind) == namespace_of(getpid(), kind);
}

/* This must be asked while the process lives, before we know whether it will greet us. */
static const char *likely_reason(uint32_t pid)
{
	const char *reason = LACKS_LIBRARY;

	if (!shares_namespace(pid, "pid"))
		reason = IN_PID_NAMESPACE;
	else if (!shares_namespace(pid, "ipc") && !shares_namespace(pid, "net"))
		reason = IS_CUT_OFF;
	/* A process that ends loses its mount namespace first, and then seems to share none. */
	return namespace_of(pid, "mnt") ? reason : HAS_ENDED;
}

void heap_census_see(struct heap_census *census, const struct pmcshim_entry *entry)
{
	struct census_note note = { .time = entry->time, .pid = entry->pid };

	if (entry->type == PMCSHIM_ENTRY_FORK && entry->pid == entry->tid) {
		note.kind = NOTE_FORK;
		note.parent = entry->task.parent_pid;
		add_note(census, note);
	} else if (entry->type == PMCSHIM_ENTRY_COMM && entry->flags & PMCSHIM_ENTRY_EXEC) {
		note.kind = NOTE_EXEC;
		note.reason = likely_reason(entry->pid);
		snprintf(note.name, sizeof(note.name), "%s", entry->comm.name);
		add_note(census, note);
	}
}

void heap_census_greet(struct heap_census *census, uint32_t pid, uint64_t time)
{
	add_note(census, (struct census_note){ time, NOTE_GREETING, .pid = pid });
}

bool heap_census_admit(struct heap_census *census, uint32_t pid, uid_t uid)
{
	/* In a pid namespace, it would log its blocks under another pid than its samples have. */
	if (uid == geteuid() && shares_namespace(pid, "pid"))
		return true;
	add_note(census, (struct census_note){
		pmcshim_clock_ns(CLOCK_MONOTONIC), NOTE_REFUSAL, pid,
		.reason = uid == geteuid() ? likely_reason(pid) : IS_OTHER_USER,
	});
	return false;
}

static struct process *process_of(struct dict *processes, uint32_t pid)
{
	return dict_get(processes, &pid, sizeof(pid), sizeof(struct process));
}

/* Leaves a reason only in those execs that are the command's, and that no greeting followed. */
static void replay(struct heap_census *census, uint32_t command)
{
	struct dict processes = {};

	process_of(&processes, command)->of_command = true;
	for (size_t i = 0; i < census->count; i++) {
		struct census_note *note = &census->notes[i];
		struct process *process = process_of(&processes, note->pid);

		if (note->kind == NOTE_FORK)
			*process = (struct process){
				.of_command = process_of(&processes, note->parent)->of_command,
			};
		else if (note->kind == NOTE_EXEC && process->of_command)
			process->exec = note;
		else if (process->exec)
			process->exec->reason = note->reason;
		if (process->exec != note)
			note->reason = NULL;
	}
	dict_free(&processes);
}

/* A child that outlives the command may not have come to its greeting yet. */
static bool is_starting(const struct census_note *exec)
{
	return pmcshim_clock_ns(CLOCK_MONOTONIC) - exec->time < START_NS && namespace_of(exec->pid, "mnt");
}

bool heap_census_warn(struct heap_census *census, uint32_t command)
{
	size_t silent = 0;

	if (census->count)
		qsort(census->notes, census->count, sizeof(*census->notes), compare_u64);
	replay(census, command);
	for (size_t i = 0; i < census->count; i++) {
		const struct census_note *note = &census->notes[i];

		if (note->reason && !is_starting(note) && silent++ < MAX_WARNINGS)
			complain("--heap got no names from %s (pid %u): %s", note->name, note->pid,
				 note->reason);
	}
	if (silent > MAX_WARNINGS)
		complain("nor from %zu more", silent - MAX_WARNINGS);
	return silent;
}

void heap_census_free(struct heap_census *census)
{
	free(census->notes);
}
