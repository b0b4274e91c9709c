"""The site for visitors and curators."""
