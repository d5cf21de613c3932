# Completion of goscope for bash. The words are passed on as text: nothing typed is evaluated.
_goscope() {
	local word=$2 words name
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} == [[:space:]] || $word == -* ]] || unset "words[${#words[@]}-1]"
	COMPREPLY=()
	while IFS=: read -r name _; do
		[[ $name == "$word"* ]] && COMPREPLY+=("$name")
	done < <("${1/#\~/$HOME}" "${words[@]:1}" --generate-shell-completion 2>/dev/null)
	return 0
}
complete -o bashdefault -o default -F _goscope goscope
