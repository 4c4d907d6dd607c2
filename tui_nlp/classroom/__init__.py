"""The SSH server. Followers are painted here; a guest who works alone gets a confined process."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
