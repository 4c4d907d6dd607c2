"""What the network lessons share: training that is watched, paused, rewound and forked. It is no lesson itself."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
