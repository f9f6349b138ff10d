// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <unistd.h>

#include "counting.h"

struct order {
	uint64_t where;
	uint64_t rounds;
};

static struct order order;
static sem_t old_thread_start, old_thread_done;

static void *new_thread(void *unused)
{
	run_loop(order.rounds);
	return unused;
}

static void *old_thread(void *unused)
{
	while (!sem_post(&old_thread_done) && !sem_wait(&old_thread_start))
		run_loop(order.rounds);
	return unused;
}

static void obey(void)
{
	pthread_t thread;
	pid_t child;

	switch (order.where) {
	case WORK_HERE:
		run_loop(order.rounds);
		break;
	case WORK_IN_THREAD:
		if (!pthread_create(&thread, NULL, new_thread, NULL))
			pthread_join(thread, NULL);
		break;
	case WORK_IN_OLD_THREAD:
		sem_post(&old_thread_start);
		sem_wait(&old_thread_done);
		break;
	default:
		child = fork();
		if (!child) {
			run_loop(order.rounds);
			_exit(0);
		}
		wait_for_child(child);
	}
}

bool worker_start(struct worker *worker, int cpu)
{
	pthread_t thread;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	worker->socket = ends[0];
	worker->pid = fork();
	if (worker->pid) {
		close(ends[1]);
		/* Once in each way, so that no later run pays for symbol look-ups. */
		for (enum work where = WORK_HERE; where <= WORK_IN_CHILD; where++)
			if (!worker_run(worker, where, 1))
				return false;
		return true;
	}

	close(ends[0]);
	if ((cpu >= 0 && !pin_to_cpu(cpu)) || sem_init(&old_thread_start, 0, 0) ||
	    sem_init(&old_thread_done, 0, 0) || pthread_create(&thread, NULL, old_thread, NULL) ||
	    sem_wait(&old_thread_done))
		_exit(1);
	while (read(ends[1], &order, sizeof(order)) == sizeof(order)) {
		obey();
		if (write(ends[1], "", 1) != 1)
			break;
	}
	_exit(0);
}

bool worker_run(struct worker *worker, enum work where, uint64_t rounds)
{
	struct order next = { where, rounds };
	char done;

	return send(worker->socket, &next, sizeof(next), MSG_NOSIGNAL) == sizeof(next) &&
	       read(worker->socket, &done, 1) == 1;
}

void worker_stop(struct worker *worker)
{
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	wait_for_child(worker->pid);
}
