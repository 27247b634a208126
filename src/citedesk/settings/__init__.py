"""Every setting, declared once. Its flag, its keyword and its row in the manual are derived from here."""
