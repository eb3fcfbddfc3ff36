"""The worlds that are tried, each with the promises that must hold in it."""

from collections.abc import Iterator
from itertools import combinations

from plans import ONE_SIDED
from prediction import Noise, Published
from worlds import World

from survreport.study.combinations import UNSOUND

EXPOSURE = "exposure-effect"
FEATURES = (
    *("strata", "entry", "cluster", "competing", "frailty", "model", "updates", "landmark"),
    *("recurrent", "multistate", "propensity", "imputation", "weights", "prediction"),
)
Scenario = tuple[World, str]


def may_combine(features: tuple[str, ...]) -> bool:
    asked = {"parametric" if feature == "model" else feature for feature in features}
    return not any(set(pair) <= asked for pair in UNSOUND) and not {"prediction", "propensity"} <= asked


def pairs() -> Iterator[tuple[str, Scenario]]:
    """Each pair of features: in a trial of a useless treatment, and in a confounded cohort whose exposure does harm."""
    for features in filter(may_combine, combinations(FEATURES, 2)):
        name = "+".join(features)
        if "prediction" in features:
            yield f"prediction/{features[0]}", (World("prediction", features, ratio=1.5), "calibration")
            continue
        further = " transition" * ("multistate" in features)
        if "propensity" in features:
            yield f"exposure/{name}", (World(EXPOSURE, features), "claim risk difference weighting quiet")
            continue
        yield f"trial/{name}", (World("rct", features), f"claim ratio risk difference quiet{further}")
        # With values that change in time, competing events leave no absolute risk to give.
        risks = " risk difference" * (set(features) != {"competing", "updates"})
        yield f"exposure/{name}", (World(EXPOSURE, features, ratio=1.5), f"ratio{risks} quiet{further}")


def testing(*features: str, ratio: float = 1.0, arms: int = 2, **hypothesis: object) -> World:
    return World("rct", features, ratio=ratio, arms=arms, keys={"hypothesis": hypothesis})


EVERYTHING = "claim ratio risk difference quiet"
KEEP_ALL = {"selection": {"method": "full"}}
WITH_PRODUCT = KEEP_ALL | {"interactions": ["a:x0"]}
ALONG_X0 = KEEP_ALL | {"exposure": "x0", "confounders": ["a", "x1"]}
MEASURES = "auc uno brier scaled ici calibration quiet"
OF_PUBLISHED = ("cluster", "competing", "cluster+competing", "strata", "entry", "entry+competing", "weights")
RIVALS = {"candidates": ["x0"], "compare": {"Other": ["x1"]}}
SCENARIOS: dict[str, Scenario] = {
    "trial/plain": (World("rct"), f"{EVERYTHING} subgroup"),
    "trial/60 subjects": (World("rct", subjects=60), EVERYTHING),
    "trial/5,000 subjects seen quarterly": (World("rct", subjects=5000, visits=0.25), EVERYTHING),
    "trial/four arms": (World("rct", arms=4), EVERYTHING),
    "trial/16 clusters": (World("rct", ("cluster",), clusters=16), "claim ratio risk difference"),
    "trial/clusters of unequal size": (World("rct", ("cluster",), cluster_spread=1), "claim ratio risk difference"),
    "trial/a quarter of clusters treated": (World("rct", ("cluster",), allocation=-1.1), "claim ratio difference"),
    "trial/repeated events under cluster": (World("rct", ("repeats",)), EVERYTHING),
    "trial/crossing hazards": (World("rct", ratio=1.8, late_ratio=0.5), "alarm risk difference"),
    "hypothesis/MaxCombo": (testing(test="maxcombo", **ONE_SIDED), "met"),
    "hypothesis/MaxCombo, two sides, strata+entry": (testing("strata", "entry", test="maxcombo"), "claim"),
    "hypothesis/MaxCombo, cluster+competing": (testing("cluster", "competing", test="maxcombo", **ONE_SIDED), "met"),
    "hypothesis/late events, four arms": (testing(arms=4, test={"fleming-harrington": [0, 1]}), "claim"),
    "hypothesis/restricted mean, strata+competing": (testing("strata", "competing", test="rmst", **ONE_SIDED), "met"),
    "hypothesis/at the margin": (testing(ratio=1.3, margin=1.3, **ONE_SIDED), "met"),
    "hypothesis/at the margin, strata+cluster": (
        testing("strata", "cluster", ratio=1.3, margin=1.3, **ONE_SIDED),
        "met",
    ),
    "trial/extrapolated": (World("rct", keys={"extrapolation": {"horizon": 10.0}}), "extrapolation"),
    "exposure/plain": (World(EXPOSURE), f"{EVERYTHING} subgroup"),
    "exposure/six weak confounders": (
        World(EXPOSURE, subjects=1000, others=6, on_hazard=0.2, on_exposure=0.25),
        EVERYTHING,
    ),
    "exposure/confounders of whole clusters": (
        World(EXPOSURE, ("cluster",), clusters=30, others=4, on_hazard=0.3, on_exposure=0.3, of_clusters=True),
        "claim ratio difference",
    ),
    "exposure/four levels": (World(EXPOSURE, arms=4), EVERYTHING),
    "exposure/declared modifiers": (World(EXPOSURE, keys={"modifiers": ["x0", "x1"]}), "claim subgroup"),
    "exposure/waning hazard": (World(EXPOSURE, subjects=800, ratio=3, late_ratio=0.8), "alarm risk difference"),
    "exposure/bent confounder": (World(EXPOSURE, subjects=800, square=0.3), "alarm"),
    "association/eight useless candidates": (World("association", others=7, on_hazard=0), "claim quiet"),
    "association/eight useful candidates": (
        World("association", subjects=1000, ratio=1.5, others=7, on_hazard=0.25),
        "quiet",
    ),
    "association/useless, in clusters": (World("association", ("cluster",), others=3, on_hazard=0), "claim quiet"),
    "prediction/plain": (World("prediction", ratio=1.5), "calibration"),
    "exposure/weights": (World(EXPOSURE, ("weights",)), f"{EVERYTHING} subgroup"),
    "exposure/survey": (World(EXPOSURE, ("survey",), subjects=1000, clusters=100), EVERYTHING),
    "exposure/imputed survey": (World(EXPOSURE, ("survey", "imputation"), subjects=1000, clusters=100), EVERYTHING),
    "exposure/imputed modifier": (World(EXPOSURE, ("imputation",), keys={"modifiers": ["x0"]}), "claim subgroup"),
    "exposure/flat curve": (World(EXPOSURE, on_hazard=0, form={"spline": 4}, keys=ALONG_X0), "claim bend"),
    "imputed/no interaction": (World("association", ("imputation",), keys=WITH_PRODUCT), "product"),
    "imputed/interaction": (World("association", ("imputation",), product=0.6, keys=WITH_PRODUCT), "product"),
    "imputed/straight spline": (World(EXPOSURE, ("imputation",), form={"spline": 4}, keys=KEEP_ALL), "ratio bend"),
    "imputed/bent spline": (
        World(EXPOSURE, ("imputation",), ratio=1.5, square=0.4, form={"spline": 5}, keys=KEEP_ALL),
        "ratio difference curve",
    ),
    "imputed/square": (
        World(EXPOSURE, ("imputation",), ratio=1.5, square=0.4, form={"degree": 2}, keys=KEEP_ALL),
        "ratio difference square",
    ),
    "prediction/two equal models": (World("prediction", keys=RIVALS), "better"),
    "prediction/two equal models, in clusters": (World("prediction", ("cluster",), keys=RIVALS), "better"),
    "prediction/lasso on 1,000 useless candidates": (Noise(), "chance predicts"),
    "published/plain": (Published(), MEASURES),
    "published/150 subjects": (Published(subjects=150), MEASURES),
    "published/5,000 subjects": (Published(subjects=5000), "quiet"),
    "published/5,000 subjects+competing": (Published(features=("competing",), subjects=5000), "quiet"),
    **{f"published/{name}": (Published(features=tuple(name.split("+"))), MEASURES) for name in OF_PUBLISHED},
    **dict(pairs()),
}
