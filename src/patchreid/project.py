"""Where the Snakefile, the rules and the default settings are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout has them at its top.
PROJECT = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parents[1]
TEMPLATES = PACKAGE / "report" / "templates"
