// SPDX-License-Identifier: MIT
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

#define LAST_CODE_POINT	0x10ffff

/* The C0 and C1 controls, the line separators, and what changes the direction of writing. */
static bool is_control(wchar_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
	       code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* Unlike mbrtowc(), iconv() does not depend on the program's locale or on those installed. */
struct pmcshim_character pmcshim_text_decode(const char *text)
{
	wchar_t code = (unsigned char)*text;
	size_t left, room = sizeof(code);
	char *in = (char *)text, *out = (char *)&code;
	iconv_t utf8;

	if (code < 0x80)
		return (struct pmcshim_character){ 1, code, is_control(code) };
	utf8 = iconv_open("WCHAR_T", "UTF-8");
	if (utf8 != (iconv_t)-1) {
		left = strnlen(text, 4);
		iconv(utf8, &in, &left, &out, &room);
		iconv_close(utf8);
	}
	if (room || code > LAST_CODE_POINT)
		return (struct pmcshim_character){ 1, -1, false };
	return (struct pmcshim_character){ in - text, code, is_control(code) };
}

const char *pmcshim_text_put_one(FILE *file, const char *text, bool terminal)
{
	struct pmcshim_character next = pmcshim_text_decode(text);

	for (size_t i = 0; i < next.length; i++) {
		if (next.code < 0 || (terminal && next.control))
			fprintf(file, "\\x%02x", (unsigned char)text[i]);
		else
			fputc(text[i], file);
	}
	return text + next.length;
}

void pmcshim_text_put(FILE *file, const char *text)
{
	while (*text)
		text = pmcshim_text_put_one(file, text, true);
}

static locale_t utf8_locale;

static void load_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* The program may be in the C locale, so this borrows another to ask for a width. */
static size_t columns_of(wchar_t code)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	locale_t previous;
	int width;

	if (code < 0x80)
		return 1;
	pthread_once(&once, load_locale);
	previous = uselocale(utf8_locale);
	width = wcwidth(code);
	uselocale(previous);
	return width < 0 ? 1 : width;
}

size_t pmcshim_text_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		struct pmcshim_character next = pmcshim_text_decode(text);

		width += next.code < 0 || next.control ? next.length * strlen("\\xNN") :
							 columns_of(next.code);
		text += next.length;
	}
	return width;
}

char *pmcshim_text_grouped(char buffer[PMCSHIM_GROUPED_SIZE], unsigned long long value)
{
	char digits[sizeof("18446744073709551615")], *end = buffer;
	int length = snprintf(digits, sizeof(digits), "%llu", value);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	*end = '\0';
	return buffer;
}

void pmcshim_complain(const char *message)
{
	flockfile(stderr);
	fputs("pmcshim: ", stderr);
	pmcshim_text_put(stderr, message);
	fputc('\n', stderr);
	funlockfile(stderr);
}
