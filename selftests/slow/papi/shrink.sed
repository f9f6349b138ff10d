# SPDX-License-Identifier: MIT
# Sizes that do_loops.h does not reach, and with which PAPI's programs would run for hours in the
# rig, on either library. Each program works out what to expect from them.
s/define MATRIX_SIZE 512/define MATRIX_SIZE 128/
s/define N (1 << 23)/define N (1 << 17)/
s/define \(ROWS\|COLUMNS\)\t1000$/define \1 100/
s/define INDEX1 100$/define INDEX1 20/
s/define INDEX5 500$/define INDEX5 100/
s/define \(NUM_ITERS\|NUM_FLOPS\|THR\|FLOPS\)  *\([0-9]*\)00$/define \1 \2/
s/16 \* ( 1024 \* 1024 )\|1024 \* 1024 \* 16/64 * 1024/
# Runs that are only averaged.
s/num_runs=100\b/num_runs=4/
s/define NUM_RUNS[ \t]100$/define NUM_RUNS 4/
# Still more event sets than a process has descriptors.
s/define NUM_LOOPS\t16384/define NUM_LOOPS 2048/
