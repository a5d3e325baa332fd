# Every setting and its default. Override any of them with `--config` or `--configfile`.
# Defaults were tuned on VIPeR only (the limits on sampling apart) and are the same for every dataset.
# Where a default departs from a paper, config/literal.yaml has the paper's value.

data_dir: data  # dataset NAME is read from <data_dir>/NAME/
trials: null  # null: 10 random splits, 3 for the demo, or all those in a splits file
seed: 0  # trial k depends only on the seed and k
# Also: GOG-XQDA, Fusion, Fusion-closed-set, Fusion-deep
methods: [No-structure, Simple-average, No-global, Proposed, PatMatch, SalMatch]

# Protocol settings by dataset name. Each entry may give any of:
#   NAME:
#     probe_camera: door        # default: the first by name
#     test_people: 100          # default: the benchmark's number, or half
#     shots: multi              # multi: a person's best shot counts; single: one image per camera
#     splits: my_splits.csv     # trial, identity, subset
#     camera_groups: {front: [c1, c2], side: [c3]}
datasets: {}

demo:  # the synthetic dataset called `demo`
  people: 80
  offset: 10  # pixels by which everyone stands lower in camera B

colour_sift:  # the patch descriptor of both papers
  equalise: true  # equalise HSV's V channel first
  colour_space: opponent  # opponent or lab
  bins: 32  # per channel and scale
  scales: [0.5, 0.75, 1.0]
  blur: 0.6  # Gaussian σ is blur / scale
  clamp: 0.2  # ceiling on a normalised histogram's entries; 1 turns it off
  colour_weight: 0.55  # length of each colour histogram; each SIFT block has length 1

shen:  # No-structure, Simple-average, No-global, Proposed. Sizes are [height, width].
  grids:
    image_size: [128, 48]
    patch_size: [24, 18]
    probe_step: [8, 6]
    gallery_step: [4, 3]
  search_range: 32  # T_d: a link spans fewer scan-order steps than this
  projection:
    square_root: true  # take the root of colour + SIFT first
    dimensions: 64  # PCA
    whitening: 0.75  # each component is divided by its standard deviation to this power
  metric:  # one KISSME metric per link
    shrinkage: 0.25  # share taken from the mean covariance of the row's short links
    shrinkage_range: 6  # those links span fewer steps than this
    ridge: 0.1  # added to the diagonal, as a share of the mean variance
    likelihood_ratio: false  # true also models x + y, which is more accurate but not KISSME
  boosting:  # Algorithm 1
    binary_ranges: [26, 32]  # first and last search range tried for a binary mapping structure
    structures_per_round: 20  # half from the better-ranked probes, half from the worse
    cmc_rank: 5  # n in Eq. 7 and 11
    update_rate: 0.2  # ε in Eq. 12
    max_rounds: 300
    tolerance: 0.001  # converged when no patch moves more probability than this in a round
    patience: 6  # also stop after this many rounds without a better Eq. 5; null never does
    keep: best  # best: the round with the lowest Eq. 5; last: the last round
    folds: 2  # score training people with metrics fitted on the other folds; 1 turns that off
    mean_similarity: geometric  # the average in Eq. 9: geometric or arithmetic
    temperature: 0.5  # that average is taken of Φ to the power 1 / temperature
    max_probes: 640  # training probes are sampled past this number
  matching:
    threshold: 0.1  # T_c: links at or under it are forbidden
    relative_threshold: true  # T_c is a share of the patch's largest probability
    unmatched_score: -30.0  # what a probe patch adds if it is left without a link

zhao:  # PatMatch, SalMatch
  grid:
    image_size: null  # null: 160×60 for cuhk01, otherwise 128×48
    patch_size: [10, 10]
    step: [4, 4]
  search_height: 0  # l: rows searched above and below a patch's own
  references:
    count: 100  # N_r, from the other camera's training people
    neighbour_share: 0.1  # k / N_r in Eq. 2
  # All bandwidths are multiples of the references' median salience score.
  salience_bandwidth: 0.9  # σ₀ in Eq. 3
  patmatch:  # From a list, one value is chosen by validation on the training people.
    c: [0.3, 0.03, 0.1, 1.0]  # C in Eq. 17
    bandwidth: [0.8, 0.5, 1.3]  # σ₀ in Eq. 5
  salmatch:
    c: 1.0
    bandwidth: 0.8
    beta_scale: 0.2  # scales the four features of Eq. 11 that hold no similarity
  ranksvm:
    tolerance: 0.001  # certified duality gap, as a share of the objective
    max_images: 1000  # training people are sampled past this many images per side

xqda:  # GOG-XQDA, which is also one of Fusion's scores
  ridge: 0.001  # added to the same-person covariance, as in Liao et al.
  max_images: 2000  # training people are sampled past this many images per side

fusion:  # Its patch score takes the grids, projection, boosting and matching from `shen`.
  metric:  # as shen.metric
    shrinkage: 0.5
    shrinkage_range: 6
    ridge: 0.1
    likelihood_ratio: true
  strips:  # one kernel likelihood ratio per horizontal strip
    gamma: 0.4  # the kernel is exp(γ (cosine − 1))
    ridge: 0.15  # as a share of the mean variance
    components: 120  # positively correlated components kept per strip
    opposed: 8  # negatively correlated ones, kept as far as they recur on held-out training people
    max_images: 1000
  weights:  # of the three scores, each standardised over the gallery
    strips: 1.0
    patches: 0.35
    xqda: 0.25
  closed_set:  # Fusion-closed-set: Sinkhorn normalisation of exp(sharpness × standardised score)
    sharpness: 4.0
    rounds: 200

deep:  # Fusion-deep
  backbone: facebook/dinov2-small  # a DINOv2 model's name on Hugging Face, or a folder
  layers: [4, 6, 8]  # read after these blocks
  weight: 1.3  # beside fusion.weights
