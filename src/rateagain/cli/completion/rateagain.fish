# Save with:  rateagain completion fish > ~/.config/fish/completions/rateagain.fish
function __rateagain_has_offers
    set -l typed (commandline -ct)
    set -g __rateagain_offers (rateagain __complete (commandline -opc)[2..] "$typed" 2> /dev/null)
    set -q __rateagain_offers[1]
end
complete -c rateagain -n __rateagain_has_offers -f -a '$__rateagain_offers'
