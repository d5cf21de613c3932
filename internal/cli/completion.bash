# Completion of goscope for bash. The words are passed on as text: nothing typed is evaluated.
_goscope() {
	local item=${2##*,} words last name
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	# goscope is told of the word under the cursor only if that is a flag.
	if [[ ${COMP_LINE:COMP_POINT-1:1} != [[:space:]] ]]; then
		last=${words[${#words[@]}-1]}
		unset "words[${#words[@]}-1]"
		[[ $last == -* ]] && words+=("${last%%=*}")
	fi
	COMPREPLY=()
	while IFS=: read -r name _; do
		[[ $name == "$item"* ]] && COMPREPLY+=("${2%"$item"}$name")
	done < <("${1/#\~/$HOME}" "${words[@]:1}" --generate-shell-completion 2>/dev/null)
	return 0
}
complete -o bashdefault -o default -F _goscope goscope
