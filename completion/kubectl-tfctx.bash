# bash completion for kubectl-tfctx. It needs bash 3.2 and nothing else.
#   eval "$(kubectl-tfctx completion bash)"

# Splits a command line into $words as the shell would, but expands nothing.
# $quote is the quotation mark that is still open.
__kubectl_tfctx_split() {
	local i c word='' begun=''
	words=() quote=''
	for ((i = 0; i < ${#1}; i++)); do
		c=${1:i:1}
		if [[ $c == "$quote" ]]; then
			quote=''
		elif [[ -z $quote && $c == [\"\'] ]]; then
			quote=$c begun=1
		elif [[ $c == \\ && $quote != \' ]]; then
			i=$((i + 1))
			word+=${1:i:1} begun=1
		elif [[ -z $quote && $c == [[:space:]] ]]; then
			[[ $begun ]] && words+=("$word")
			word='' begun=''
		else
			word+=$c begun=1
		fi
	done
	words+=("$word")
}

__kubectl_tfctx_complete() {
	local words quote line directive=0 lines=() names=() width=0 i
	# Readline replaces only $2, which starts after the last : = or @.
	__kubectl_tfctx_split "$2"
	local replaced=${words[*]}
	__kubectl_tfctx_split "${COMP_LINE:0:COMP_POINT}"
	local typed=${words[${#words[@]} - 1]}
	[[ $typed == -*=* ]] && typed=${typed#*=}
	local kept=${typed%"$replaced"}

	while IFS= read -r line; do
		case $line in
		:[0-9] | :[0-9][0-9]) directive=${line#:} ;;
		"$typed"*) lines+=("$line") names+=("${line%%$'\t'*}") ;;
		esac
	done < <(kubectl-tfctx __complete "${words[@]:1}" 2>/dev/null)

	COMPREPLY=()
	((directive & 5)) && compopt +o default 2>/dev/null
	((directive & 16)) && compopt +o default -o dirnames 2>/dev/null
	# A second Tab only lists, so there each name can have its description.
	if [[ $COMP_TYPE == 63 && ${#names[@]} -gt 1 ]]; then
		for line in "${names[@]}"; do ((${#line} > width)) && width=${#line}; done
		for i in "${!names[@]}"; do
			line=${lines[i]:${#names[i]}+1}
			printf -v line '%-*s%s' "$width" "${names[i]}" "${line:+  ($line)}"
			COMPREPLY+=("$line")
		done
		return 0
	fi
	for line in "${names[@]}"; do
		line=${line#"$kept"}
		[[ $quote ]] || printf -v line %q "$line"
		COMPREPLY+=("$line")
	done
}

complete -o default -F __kubectl_tfctx_complete kubectl-tfctx
