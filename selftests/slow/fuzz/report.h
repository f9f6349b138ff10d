/* SPDX-License-Identifier: MIT */
/* One report on arbitrary bytes, for libFuzzer and for the seeded test. */
#ifndef SELFTESTS_FUZZ_REPORT_H
#define SELFTESTS_FUZZ_REPORT_H

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/report/demangle.h"
#include "cmd/report/print_profile.h"
#include "cmd/report/shorten.h"
#include "util/text.h"

#define NR_REPORT_FORMS	4

/* Returns the number of samples, or a negative errno. No file that the bytes name is opened. */
static inline long report_on_bytes(const void *bytes, size_t size, unsigned int form)
{
	static const struct report_request forms[NR_REPORT_FORMS] = {
		{ .format = FORMAT_TABLE },
		{ .format = FORMAT_JSON, .sort = "instruction,tid,cpu" },
		{ .format = FORMAT_CSV, .sort = "cacheline,source" },
		{ .folded = true, .full_names = true },
	};
	static struct output *sink;
	struct report_request request = forms[form % NR_REPORT_FORMS];
	int fd = memfd_create("recording", MFD_CLOEXEC);
	struct pmcshim_error err = {};
	struct profile profile;
	long ret;

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		abort();
	if (!sink)
		sink = output_open("/dev/null", -1);
	request.out = sink;
	request.limit = SIZE_MAX;
	request.symfs = "/dev/null";
	ret = profile_read(&profile, &request, fd, &err);
	if (!ret) {
		profile_print(&profile);
		ret = (long)profile.samples;
	} else if (!*err.message) {
		abort();
	}
	profile_free(&profile);
	close(fd);
	return ret;
}

/* Reads the bytes as a JIT's map, and demangles and shortens the names of the first addresses. */
static inline bool names_in_map_fit(const void *bytes, size_t size, size_t width)
{
	char *text = memcpy(xcalloc(size + 1, 1), bytes, size);
	struct jit_map map = {};
	bool fit = true;

	demangle_in_full(width % 2);
	jit_map_parse(&map, text, size);
	for (uint64_t address = 0; address < 64; address += 8) {
		struct symbol *symbol = jit_map_find(&map, address);
		char *name = shorten_name(symbol ? symbol_name(symbol) : "", width);

		fit &= pmcshim_text_width(name) <= width;
		free(name);
	}
	jit_map_free(&map);
	free(text);
	return fit;
}

#endif
