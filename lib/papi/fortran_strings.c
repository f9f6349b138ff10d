// SPDX-License-Identifier: MIT
/* The Fortran calls that take or give strings, which are padded with blanks and have no end mark. */
#include <string.h>

#include "papi/error.h"
#include "papi/fortran.h"
#include "papi/hardware.h"
#include "papi/layouts.h"

/* Cutting a name short could turn it into another, so one that is too long is an error. */
static int from_fortran(char text[static PAPI_HUGE_STR_LEN], const char *padded, int length)
{
	size_t n = strnlen(padded, length);

	while (n && padded[n - 1] == ' ')
		n--;
	if (n >= PAPI_HUGE_STR_LEN)
		return papi_errorf(PAPI_EINVAL, "a string has at most %d characters before its blanks",
				   PAPI_HUGE_STR_LEN - 1);
	*(char *)mempcpy(text, padded, n) = '\0';
	return PAPI_OK;
}

/* As an assignment in Fortran does, this cuts or pads the text. */
static void to_fortran(char *padded, int length, const char *text)
{
	size_t n = strnlen(text, length);

	memset(mempcpy(padded, text, n), ' ', length - n);
}

/* A subroutine with one parameter called "padded" among the given ones. @call gets it as "text". */
#define DEFINE_TEXT_CALL(name, capitals, call, ...)			\
	void papif_##name(__VA_ARGS__, int *check, int length)		\
	{								\
		char text[PAPI_HUGE_STR_LEN];				\
									\
		*check = from_fortran(text, padded, length) ?: (call);	\
	}								\
	FORTRAN_NAMES(name, capitals)

DEFINE_TEXT_CALL(event_name_to_code, EVENT_NAME_TO_CODE, PAPI_event_name_to_code(text, code),
		 char *padded, int *code);
DEFINE_TEXT_CALL(query_named_event, QUERY_NAMED_EVENT, PAPI_query_named_event(text), char *padded);
DEFINE_TEXT_CALL(add_named_event, ADD_NAMED_EVENT, PAPI_add_named_event(*set, text), int *set,
		 char *padded);
DEFINE_TEXT_CALL(remove_named_event, REMOVE_NAMED_EVENT, PAPI_remove_named_event(*set, text),
		 int *set, char *padded);
DEFINE_TEXT_CALL(hl_region_begin, HL_REGION_BEGIN, PAPI_hl_region_begin(text), char *padded);
DEFINE_TEXT_CALL(hl_read, HL_READ, PAPI_hl_read(text), char *padded);
DEFINE_TEXT_CALL(hl_region_end, HL_REGION_END, PAPI_hl_region_end(text), char *padded);

/* A long prefix is cut, since a new error would replace the one to be printed. */
void papif_perror(char *padded, int length)
{
	char text[PAPI_HUGE_STR_LEN];

	from_fortran(text, padded, length < PAPI_HUGE_STR_LEN ? length : PAPI_HUGE_STR_LEN - 1);
	PAPI_perror(text);
}
FORTRAN_NAMES(perror, PERROR);

void papif_event_code_to_name(int *code, char *name, int *check, int length)
{
	char text[PAPI_MAX_STR_LEN];

	*check = PAPI_event_code_to_name(*code, text);
	to_fortran(name, length, *check ? "" : text);
}
FORTRAN_NAMES(event_code_to_name, EVENT_CODE_TO_NAME);

/* As in PAPI, @flags is left as it is. */
void papif_get_event_info(int *code, char *symbol, char *long_descr, char *short_descr, int *count,
			  char *note, int *flags, int *check, int symbol_length, int long_length,
			  int short_length, int note_length)
{
	struct papi72_event_info largest;
	PAPI_event_info_t *info = &largest.common;

	(void)flags;
	*check = PAPI_get_event_info(*code, info);
	if (*check)
		return;
	to_fortran(symbol, symbol_length, info->symbol);
	to_fortran(long_descr, long_length, info->long_descr);
	to_fortran(short_descr, short_length, info->short_descr);
	to_fortran(note, note_length, info->note);
	*count = (int)info->count;
}
FORTRAN_NAMES(get_event_info, GET_EVENT_INFO);

/* This one has no place for an error, so it works before PAPIF_library_init too. */
void papif_get_hardware_info(int *ncpu, int *nnodes, int *totalcpus, int *vendor,
			     char *vendor_string, int *model, char *model_string, float *revision,
			     float *mhz, int vendor_length, int model_length)
{
	const PAPI_hw_info_t *info = papi_hardware();

	*ncpu = info->ncpu;
	*nnodes = info->nnodes;
	*totalcpus = info->totalcpus;
	*vendor = info->vendor;
	*model = info->model;
	*revision = info->revision;
	*mhz = info->mhz;
	to_fortran(vendor_string, vendor_length, info->vendor_string);
	to_fortran(model_string, model_length, info->model_string);
}
FORTRAN_NAMES(get_hardware_info, GET_HARDWARE_INFO);

void papif_get_exe_info(char *fullname, char *name, vptr_t *text_start, vptr_t *text_end,
			vptr_t *data_start, vptr_t *data_end, vptr_t *bss_start, vptr_t *bss_end,
			int *check, int fullname_length, int name_length)
{
	const PAPI_address_map_t *map;
	PAPI_option_t value;

	*check = PAPI_get_opt(PAPI_EXEINFO, &value);
	if (*check)
		return;
	map = &value.exe_info->address_info;
	to_fortran(fullname, fullname_length, value.exe_info->fullname);
	to_fortran(name, name_length, map->name);
	*text_start = map->text_start;
	*text_end = map->text_end;
	*data_start = map->data_start;
	*data_end = map->data_end;
	*bss_start = map->bss_start;
	*bss_end = map->bss_end;
}
FORTRAN_NAMES(get_exe_info, GET_EXE_INFO);

void papif_get_preload(char *variable, int *check, int length)
{
	PAPI_option_t value;

	*check = PAPI_get_opt(PAPI_PRELOAD, &value);
	if (!*check)
		to_fortran(variable, length, value.preload.lib_preload_env);
}
FORTRAN_NAMES(get_preload, GET_PRELOAD);
