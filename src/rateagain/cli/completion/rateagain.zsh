#compdef rateagain
# Add to ~/.zshrc, after compinit:  eval "$(rateagain completion zsh)"
# Or save this as _rateagain in a folder of $fpath.
_rateagain() {
    local -a offers keys others
    offers=(${(f)"$(rateagain __complete "${(@)words[2,CURRENT]}" 2> /dev/null)"})
    if (( ! $#offers )); then
        compset -P '--*='
        _files
        return
    fi
    keys=(${(M)offers:#*=})
    others=(${${offers:#*=}/$'\t'/:})
    _describe rateagain others -- keys -S ''
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _rateagain "$@"
else
    compdef _rateagain rateagain
fi
