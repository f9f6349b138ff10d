/* SPDX-License-Identifier: MIT */
/*
 * How PAPI's Fortran calls are defined. Each is a subroutine that takes its arguments by reference.
 * After them the compiler passes the length of each string, as an int or a size_t: on x86-64,
 * reading an int is right for both.
 */
#ifndef PMCSHIM_PAPI_FORTRAN_H
#define PMCSHIM_PAPI_FORTRAN_H

#define FORTRAN_ALIAS(symbol, name) \
	extern typeof(papif_##name) symbol __attribute__((alias("papif_" #name)))

/* Compilers and their options spell papif_NAME in three more ways. */
#define FORTRAN_NAMES(name, capitals)		\
	FORTRAN_ALIAS(papif_##name##_, name);	\
	FORTRAN_ALIAS(papif_##name##__, name);	\
	FORTRAN_ALIAS(PAPIF_##capitals, name)

#endif
