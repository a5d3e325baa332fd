"""From a folder to one image table, its splits and its pixels; and the synthetic demo."""
