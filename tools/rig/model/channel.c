// SPDX-License-Identifier: MIT
/* The guest's standard streams and exit status, on descriptors that tools/rig/run opens. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "../guest/channel.h"
#include "channel.h"
#include "launcher.h"

#define FIRST_STREAM_FD	3	/* in the order of enum rig_call */

/* Never blocks: a vCPU that waits for the host's reader would stall the others too. */
static int transfer(struct cpu *cpu, enum rig_call call, uint64_t address, size_t size)
{
	bool input = call == RIG_STDIN;
	struct pollfd stream = { .fd = FIRST_STREAM_FD + call, .events = input ? POLLIN : POLLOUT };
	char data[RIG_CHUNK];
	ssize_t moved;

	if (!host->copy(cpu->vcpu, address, data, size, false))
		return RIG_CLOSED;
	if (poll(&stream, 1, 0) <= 0)
		return 0;
	moved = input ? read(stream.fd, data, size) : write(stream.fd, data, size);
	if (moved < 0 && (errno == EINTR || errno == EAGAIN))
		return 0;
	if (moved <= 0 || (input && !host->copy(cpu->vcpu, address, data, moved, true)))
		return RIG_CLOSED;
	return moved;
}

uint32_t channel_call(struct cpu *cpu, uint32_t call, uint64_t address, uint64_t size)
{
	switch (call) {
	case RIG_STDIN ... RIG_KERNEL_LOG:
		return transfer(cpu, call, address, min(size, RIG_CHUNK));
	case RIG_EXIT:
		launcher_exit((uint8_t)size);
	case RIG_CONTROL:
		if (size != sizeof(struct rig_request))
			return RIG_CLOSED;
		cpu->request = address;
		host->stop_all(cpu->vcpu);
		return 0;
	default:
		return RIG_CLOSED;
	}
}
