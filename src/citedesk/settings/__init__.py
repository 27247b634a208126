"""Every setting is declared once, here. Its flag, its keyword and its row in the manual are derived from here."""
