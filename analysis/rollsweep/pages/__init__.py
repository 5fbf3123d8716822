"""Self-contained HTML pages. This folder also holds their scripts and style."""
