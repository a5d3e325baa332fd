"""Plans jobs for the Snakemake rules, and runs them."""
