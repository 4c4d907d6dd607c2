"""Menus, forms and texts that open over a page."""
