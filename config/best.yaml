# The papers' best methods beside their successors. Fusion-deep needs the `deep` extra, and
# Fusion-closed-set single shots without distractors, so add those yourself.
methods: [Proposed, SalMatch, GOG-XQDA, Fusion]
