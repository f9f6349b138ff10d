# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for pmcread. Subcommands, options and events are asked of pmcread itself.

# Offers those lines of standard input that start with $1, each after the prefix $2.
_pmcread_offer()
{
	local word

	while read -r word; do
		[[ $word != "$1"* ]] || COMPREPLY+=("${2-}$word")
	done
}

# Completes the command that starts at words[$1]. COMP_WORDS is also split at ':' and '='.
_pmcread_command()
{
	local before text='' i

	printf -v before %s "${words[@]:0:$1}"
	for ((i = 0; ${#text} < ${#before} && i < COMP_CWORD; i++)); do
		text+=${COMP_WORDS[i]}
	done
	_command_offset "$i"
}

_pmcread()
{
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword split subcommands subcommand=stat help i=1 cpu=()

	_init_completion -s -n : || return
	subcommands=$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\)  .*/\1/p')
	if ((cword > 1)) && grep -qxFe "${words[1]}" <<<"$subcommands"; then
		subcommand=${words[i++]}
	fi
	help=$("$1" "$subcommand" --help 2>/dev/null)

	# The commands of compare are quoted operands, and so have no words of their own to complete.
	[ "$subcommand" != compare ] || help=${help//COMMAND/FILE}

	# Options end at the first word that is not one; what follows is the command's own.
	for (( ; i < cword; i++)); do
		[[ ${words[i]} != -- ]] || { ((i++)); break; }
		[[ ${words[i]} == -* ]] || break
		[[ ${words[i]} != --cpu || $help != *'--cpu MODEL'* ]] || cpu=(--cpu "${words[i + 1]}")
		[[ ! $help =~ \ "${words[i]}"(,\ --[a-z-]+)?\ [A-Z] ]] || ((i++))
	done
	if [[ $help == *COMMAND* ]] && ((i < cword)) ||
		[[ $help == *COMMAND* && $i == "$cword" && $prev == -- ]]; then
		_pmcread_command "$i"
		return
	fi

	# The placeholder after the option, in the help text, says what its value is.
	if [[ $prev == -* && $help =~ \ "$prev"(,\ --[a-z-]+)?\ ([A-Z]+) ]]; then
		case ${BASH_REMATCH[2]}:$prev in
		EVENT* | *:--pair)
			if [[ $cur == @* ]]; then
				_pmcread_offer "${cur#@}" @ < <(compgen -f -- "${cur#@}")
				return
			fi
			_pmcread_offer "${cur##*,}" "${cur%"${cur##*,}"}" < <(
				"$1" list "${cpu[@]}" --csv 2>/dev/null | sed '1d; s/,.*//')
			__ltrim_colon_completions "$cur"
			;;
		METRICS:*)
			_pmcread_offer "${cur##*,}" "${cur%"${cur##*,}"}" < <(
				"$1" list "${cpu[@]}" --metrics --csv 2>/dev/null |
					sed 1d | cut -d, -f1,5 | tr ', ' '\n' | grep .)
			;;
		MODEL:*) _pmcread_offer "$cur" < <("$1" list --cpus --csv | sed '1d; s/,.*//') ;;
		*:--backend) _pmcread_offer "$cur" < <(printf '%s\n' auto module perf) ;;
		*:--call-graph) _pmcread_offer "$cur" < <(printf '%s\n' fp dwarf) ;;
		*:--order) _pmcread_offer "$cur" < <(printf '%s\n' samples inclusive misses latency) ;;
		KEYS:*)
			_pmcread_offer "${cur##*,}" "${cur%"${cur##*,}"}" < <(
				sed -nE 's/^ +(code|data|tasks)  +//p' <<<"$help" | tr -s ', ' '\n')
			;;
		SEPARATOR:*) ;;
		CGROUP:*)
			_pmcread_offer "$cur" < <(cd /sys/fs/cgroup 2>/dev/null && compgen -d -- "$cur")
			;;
		*:-x | *:--experiment)
			_pmcread_offer "$cur" < <(
				sed -nE '/^Experiments:/,/^$/s/^  (\w+) .*/\1/p' <<<"$help")
			;;
		FILE:*) _filedir ;;
		DIR:*) _filedir -d ;;
		PID*:* | TID*:*) _pids ;;
		esac
	elif [[ $cur == -* ]]; then
		_pmcread_offer "$cur" < <(grep '^ *-' <<<"$help" | grep -oE -- '--[a-z0-9-]+' | sort -u)
	elif ((cword == 1)); then
		_pmcread_offer "$cur" <<<"$subcommands"
		[ ${#COMPREPLY[@]} -gt 0 ] || _command_offset 1
	elif [[ $help == *COMMAND* ]]; then
		_pmcread_command "$i"
	elif [[ $help == *'[FILE'* || $subcommand == compare ]]; then
		_filedir
	fi
}

complete -F _pmcread pmcread
