# Add to ~/.bashrc:  eval "$(rateagain completion bash)"
_rateagain() {
    # Not COMP_WORDS, which is cut at every "=". Bash replaces only $2, the part after the last.
    local line=${COMP_LINE:0:COMP_POINT} words offer
    read -ra words <<< "$line"
    [[ $line == *" " ]] && words+=("")
    local typed=${words[${#words[@]} - 1]}
    COMPREPLY=()
    while IFS=$'\t' read -r offer _; do
        COMPREPLY+=("${offer#"${typed%"$2"}"}")
        [[ $offer == *= ]] && compopt -o nospace 2> /dev/null
    done < <(rateagain __complete "${words[@]:1}" 2> /dev/null)
    return 0
}
complete -o default -F _rateagain rateagain
