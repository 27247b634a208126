"""This module holds the weekly brief: its steps, and the two engines that wire them."""
