// SPDX-License-Identifier: MIT
/* Give the module one selector with no library in between, and print its answer. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "uapi/pmcshim.h"

int main(int argc, char **argv)
{
	struct pmcshim_event event = { .core_types = 1, .flags = PMCSHIM_EVENT_USER };
	struct pmcshim_ioc_create create = {
		.size = sizeof(create),
		.nr_events = 1,
		.events = (uintptr_t)&event,
		.event_size = sizeof(event),
	};
	int fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);

	if (argc != 2)
		errx(2, "usage: create_raw SELECTOR");
	if (fd < 0)
		err(2, PMCSHIM_DEVICE);
	event.on[0].config = strtoull(argv[1], NULL, 16);
	if (!ioctl(fd, PMCSHIM_IOC_CREATE, &create))
		puts("accepted");
	else
		printf("%s, %s\n", strerrorname_np(errno),
		       create.refusal.reason == PMCSHIM_REASON_MASK_COMBINATION ?
		       "for its unit masks" : "for another reason");
	return 0;
}
