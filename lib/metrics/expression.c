// SPDX-License-Identifier: MIT
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include <pmcshim-metrics.h>

#include "base/buffer.h"
#include "metrics/expression.h"

/* Counters are read one after the other, so a share may miss its bounds by this many points. */
#define SHARE_SLACK	1
#define TIGHTEST	9

const struct pmcshim_operator pmcshim_operators[NR_OPERATIONS] = {
	[OP_NUMBER] = { NULL, 0, TIGHTEST },
	[OP_INPUT] = { NULL, 0, TIGHTEST },
	[OP_DURATION] = { DURATION_NAME, 0, TIGHTEST },
	[OP_IF] = { "if", 3, 0 },
	[OP_NEGATE] = { "-", 1, 7 },
	[OP_OR] = { "|", 2, 1 },
	[OP_XOR] = { "^", 2, 2 },
	[OP_AND] = { "&", 2, 3 },
	[OP_AT_MOST] = { "<=", 2, 4 },
	[OP_AT_LEAST] = { ">=", 2, 4 },
	[OP_LESS] = { "<", 2, 4 },
	[OP_MORE] = { ">", 2, 4 },
	[OP_ADD] = { "+", 2, 5 },
	[OP_SUBTRACT] = { "-", 2, 5 },
	[OP_MULTIPLY] = { "*", 2, 6 },
	[OP_DIVIDE] = { "/", 2, 6 },
	[OP_REMAINDER] = { "%", 2, 6 },
	[OP_MIN] = { "min", 2, TIGHTEST },
	[OP_MAX] = { "max", 2, TIGHTEST },
	[OP_SHARE] = { "share", 1, TIGHTEST },
	[OP_APPROXIMATE] = { "approximate", 1, TIGHTEST },
	[OP_UNLISTED] = { "unlisted", 1, TIGHTEST },
	[OP_ON_TYPE] = { "on_type", 1, TIGHTEST },
};

static bool is_true(double value)
{
	return value < 0 || value > 0;
}

/* Of the whole parts, as in perf. */
static double remainder_of(double a, double b)
{
	if (!(fabs(a) < 0x1p63 && fabs(b) < 0x1p63 && fabs(b) >= 1))
		return NAN;
	return (double)((int64_t)a % (int64_t)b);
}

static double combine(enum operation op, double a, double b)
{
	/* One known side can settle a threshold. Everything else needs both. */
	if (op == OP_OR && (is_true(a) || is_true(b)))
		return 1;
	if (op == OP_AND && (a == 0 || b == 0))
		return 0;
	if (isnan(a) || isnan(b))
		return NAN;

	switch (op) {
	case OP_OR:
		return 0;
	case OP_AND:
		return 1;
	case OP_XOR:
		return is_true(a) != is_true(b);
	case OP_AT_MOST:
		return a <= b;
	case OP_AT_LEAST:
		return a >= b;
	case OP_LESS:
		return a < b;
	case OP_MORE:
		return a > b;
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b == 0 ? NAN : a / b;
	case OP_REMAINDER:
		return remainder_of(a, b);
	case OP_MIN:
		return a < b ? a : b;
	default:
		return a > b ? a : b;
	}
}

static double unary_value(const struct pmcshim_nodes *nodes, const struct pmcshim_node *node,
			  const struct pmcshim_counts *counts, unsigned int *flags)
{
	unsigned int own = 0;
	double value = pmcshim_node_value(nodes, node->operands[0], counts, &own);

	if (node->op == OP_NEGATE)
		value = -value;
	else if (node->op == OP_APPROXIMATE)
		own |= PMCSHIM_METRIC_APPROXIMATE;
	else if (node->op == OP_UNLISTED)
		own |= PMCSHIM_METRIC_UNLISTED;
	else if (node->op == OP_ON_TYPE)
		own &= ~PMCSHIM_PARTIAL;
	else if (value < -SHARE_SLACK || value > 100 + SHARE_SLACK)
		own |= PMCSHIM_METRIC_APPROXIMATE;
	*flags |= own;
	return node->op == OP_SHARE ? combine(OP_MIN, combine(OP_MAX, value, 0), 100) : value;
}

double pmcshim_node_value(const struct pmcshim_nodes *nodes, int index,
			  const struct pmcshim_counts *counts, unsigned int *flags)
{
	const struct pmcshim_node *node = &nodes->at[index];
	const struct pmcshim_value *count;
	double value;

	switch (node->op) {
	case OP_NUMBER:
		return node->number;
	case OP_DURATION:
		return counts->seconds;
	case OP_INPUT:
		count = &counts->values[node->input];
		*flags |= count->flags;
		return count->flags & PMCSHIM_NOT_COUNTED ? NAN : (double)count->value;
	case OP_IF:
		value = pmcshim_node_value(nodes, node->operands[1], counts, flags);
		if (isnan(value))
			return value;
		return pmcshim_node_value(nodes, node->operands[is_true(value) ? 0 : 2], counts, flags);
	default:
		if (pmcshim_operators[node->op].nr_operands == 1)
			return unary_value(nodes, node, counts, flags);
		value = pmcshim_node_value(nodes, node->operands[0], counts, flags);
		value = combine(node->op, value,
				pmcshim_node_value(nodes, node->operands[1], counts, flags));
		return isfinite(value) ? value : NAN;
	}
}

int pmcshim_too_deep(struct pmcshim_error *err)
{
	return pmcshim_fail(err, -E2BIG, "it nests deeper than the limit of %d, where each term of a sum counts as a level; make it shorter, and see that no metric is defined by itself",
			    EXPRESSION_MAX_DEPTH);
}

int pmcshim_node_add(struct pmcshim_nodes *nodes, struct pmcshim_node node,
		     struct pmcshim_error *err)
{
	const struct pmcshim_counts no_counts = { &(struct pmcshim_value){ 0 }, 0 };
	unsigned int nr_operands = pmcshim_operators[node.op].nr_operands, flags = 0;
	bool constant = nr_operands && node.op != OP_IF && node.op < OP_SHARE;

	if (node.op == OP_IF && nodes->at[node.operands[1]].op == OP_NUMBER) {
		double condition = nodes->at[node.operands[1]].number;

		return node.operands[isnan(condition) ? 1 : is_true(condition) ? 0 : 2];
	}
	for (unsigned int i = 0; i < nr_operands; i++) {
		const struct pmcshim_node *operand = &nodes->at[node.operands[i]];

		constant = constant && operand->op == OP_NUMBER;
		if (node.depth <= operand->depth)
			node.depth = operand->depth + 1;
	}
	if (node.depth > EXPRESSION_MAX_DEPTH)
		return pmcshim_too_deep(err);

	if (nodes->n == nodes->room) {
		struct pmcshim_node *more = reallocarray(nodes->at, 2 * nodes->room + 64, sizeof(node));

		if (!more)
			return pmcshim_no_memory(err);
		nodes->at = more;
		nodes->room = 2 * nodes->room + 64;
	}
	node.group = -1;
	nodes->at[nodes->n] = node;
	if (constant)
		nodes->at[nodes->n] = (struct pmcshim_node){
			.number = pmcshim_node_value(nodes, (int)nodes->n, &no_counts, &flags),
		};
	return (int)nodes->n++;
}

/* For this name glibc allocates nothing, so it cannot fail and need not be freed. */
static locale_t c_locale(void)
{
	return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

double pmcshim_read_double(const char *text, char **end)
{
	return strtod_l(text, end, c_locale());
}

struct printer {
	FILE *file;
	const struct pmcshim_nodes *nodes;
	pmcshim_put_input_fn *put_input;
	void *context;
};

static void put_number(FILE *file, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", number);
	if (strtod(text, NULL) != number)
		snprintf(text, sizeof(text), "%.17g", number);
	fputs(isnan(number) ? "NaN" : text, file);
}

/* In brackets, unless its precedence is @least or more. */
static void put_node(const struct printer *printer, int index, unsigned int least)
{
	const struct pmcshim_node *node = &printer->nodes->at[index];
	const struct pmcshim_operator *operator = &pmcshim_operators[node->op];
	FILE *file = printer->file;

	if (operator->precedence < least) {
		fputc('(', file);
		put_node(printer, index, 0);
		fputc(')', file);
	} else if (node->op == OP_NUMBER) {
		put_number(file, node->number);
	} else if (node->op == OP_INPUT) {
		printer->put_input(file, node, printer->context);
	} else if (node->op == OP_DURATION) {
		fputs(operator->text, file);
	} else if (node->op == OP_NEGATE) {
		fputs(operator->text, file);
		put_node(printer, node->operands[0], operator->precedence);
	} else if (node->op >= OP_MIN) {
		fputs(operator->text, file);
		for (unsigned int i = 0; i < operator->nr_operands; i++) {
			fputs(i ? ", " : "(", file);
			put_node(printer, node->operands[i], 0);
		}
		fputc(')', file);
	} else {
		put_node(printer, node->operands[0], operator->precedence ?: 1);
		fprintf(file, " %s ", operator->text);
		put_node(printer, node->operands[1], operator->precedence + 1);
		if (node->op == OP_IF) {
			fputs(" else ", file);
			put_node(printer, node->operands[2], 0);
		}
	}
}

char *pmcshim_node_text(const struct pmcshim_nodes *nodes, int index,
			pmcshim_put_input_fn *put_input, void *context)
{
	struct pmcshim_buffer buffer;
	struct printer printer = { pmcshim_buffer_open(&buffer), nodes, put_input, context };
	locale_t callers;

	if (!printer.file)
		return NULL;
	callers = uselocale(c_locale());
	put_node(&printer, index, 0);
	uselocale(callers);
	return pmcshim_buffer_close(&buffer);
}
