about: the same parts, as a dragonfly of four groups
extends: full-tree.yaml
topology: {kind: dragonfly, groups: 4, switches_per_group: 2, nics_per_switch: 16, links_per_switch_pair: 7, links_per_group_pair: 6}
