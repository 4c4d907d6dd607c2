"""A terminal debugger for the algorithms of an NLP course."""
