# The papers' settings as they are printed, wherever those can run. docs/methods.md gives the reasons
# for the defaults, and docs/results.md what these settings score.
colour_sift:
  equalise: false
  colour_space: lab
  clamp: 1.0
  colour_weight: 1.0
shen:
  projection:
    square_root: false
  boosting:
    patience: null
    keep: last
    folds: 1
    mean_similarity: arithmetic
    temperature: 1.0
  matching:
    threshold: 0.05  # still relative: an absolute 0.05 can exclude all of a patch's links
zhao:
  grid:
    step: [5, 5]
  search_height: 2
  references:
    neighbour_share: 0.5
  salmatch:
    beta_scale: 1.0
