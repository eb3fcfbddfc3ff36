# Intervals, calibration curves, comparisons, centres and published models, for tests/stages/test_validation.py.
source("answers.R")
suppressPackageStartupMessages({ library(prodlim); library(riskRegression) })
exact <- coxph.control(eps = 1e-11, toler.chol = 1e-13, iter.max = 100)
cox <- function(formula, d, ...) coxph(formula, d, control = exact, model = TRUE, ...)
risk_by <- function(fit, d, t) 1 - drop(summary(survfit(fit, d, se.fit = FALSE), times = t)$surv)
with_limits <- function(name, values) setNames(as.list(values), paste0(name, c("", "_lower", "_upper")))

score <- function(risks, d, t) Score(risks, Hist(time, status) ~ 1, d[c("time", "status")], times = t, cause = 1, null.model = FALSE)
scored <- function(found) c(with_limits("auc", found$AUC$score[model == "own", c(AUC, lower, upper)]),
                            with_limits("brier", found$Brier$score[model == "own", c(Brier, lower, upper)]))
distances <- function(gap) list(ici = mean(abs(gap)), e50 = median(abs(gap)), e90 = quantile(abs(gap), .9))
spline_of <- function(risk) Hmisc::rcspline.eval(round(log(-log(1 - risk)), 10), nk = 3, inclx = TRUE)

# The example `prediction`, which is that of McLernon and others (2023).
t <- 5 * 365.25
breast <- function(name) with(public_data(name), data.frame(
  time = pmin(rfstime, t), status = rfs * (rfstime <= t), size = factor(size, c("<=20", "20-50", ">50")),
  nodes = cut(nodes, c(-Inf, 0, 3, Inf)), grade = grade == 3, pgr = pmin(pgr, 1360), meno))
rotterdam <- breast("rotterdam")
gbsg <- breast("gbsg")
basic <- cox(Surv(time, status) ~ size + nodes + grade, rotterdam)
own <- cox(Surv(time, status) ~ size + nodes + grade + rms::rcs(pgr, c(0, 41, 486)), rotterdam)
risks <- lapply(list(basic = basic, own = own), risk_by, gbsg, t)
# Score counts nobody as event-free at the very end of follow-up. No event falls in the last quarter of a day.
found <- score(risks, gbsg, t - .1)
answer("intervals", "performance", scored(found), "external", at = t)
answer("intervals", "performance", scored(score(list(own = risks$own[gbsg$meno == 1]), gbsg[gbsg$meno == 1, ], t - .1)), "external", "meno", 1, t)
answer("intervals", "comparison", c(with_limits("auc_difference", found$AUC$contrasts[, c(delta.AUC, lower, upper)]),
                                    with_limits("brier_difference", found$Brier$contrasts[, c(delta.Brier, lower, upper)])), "Without the marker", at = t)
answer("example", "comparison", list(chisq = 2 * (own$loglik[2] - basic$loglik[2]), df = 2), "Without the marker")
answer("example", "compared_baseline", list(baseline_survival = exp(-tail(basehaz(basic, centered = FALSE)$hazard, 1))), "compared:Without the marker", at = t)
for (name in names(risks)) {
  model <- if (name == "own") "external" else "external:Without the marker"
  d <- transform(gbsg, risk = risks[[name]], expected = predict(get(name), gbsg, type = "expected"))
  d$basis <- spline_of(d$risk)
  answer("example", "performance", distances(risk_by(cox(Surv(time, status) ~ basis, d), d, t) - d$risk), model, at = t)
  slope <- cox(Surv(time, status) ~ round(log(-log(1 - risk)), 10), d)
  answer("example", "performance", with_limits("calibration_slope", c(coef(slope), confint(slope))), model, at = t)
  answer("example", "performance", list(oe_ratio = sum(d$status) / sum(d$expected)), model)
  among <- 1 - summary(survfit(Surv(time, status) ~ 1, d[d$risk >= .23, ]), times = t)$surv
  answer("example", "benefit_at", list(net_benefit = mean(d$risk >= .23) * (among - (1 - among) * .23 / .77)), model, "", .23, t)
}

# The example `published`, and its two recalibrations.
gbsg$score <- with(gbsg, c(0, .383, .664)[size] + c(0, .36, 1.063)[nodes] + .375 * grade)
answer("published", "performance", list(expected_risk = mean(1 - .802^exp(gbsg$score))), "external", at = t)
slope <- coef(cox(Surv(time, status) ~ score, gbsg))
answer("published", "recalibration", list(slope = slope), level = "slope")
for (name in c("baseline", "slope")) {
  held <- coxph(Surv(time, status) ~ score, gbsg, init = if (name == "slope") slope else 1, iter.max = 0)
  answer("published", "equation_baseline", list(baseline = tail(basehaz(held, centered = FALSE)$hazard, 1)), name, "", 1, t)
}

# A published model of the cumulative incidence, where events compete.
mgus <- subset(transform(public_data("mgus2"), time = ptime, status = match(first, c("progression", "death"), 0)), !is.na(mspike))
lp <- with(mgus, -.02 * age + .9 * mspike + .2)
risk <- 1 - .94^exp(lp)
answer("competing_intervals", "performance", scored(score(list(own = risk), mgus, 120.5)), "external", at = 120.5)
basis <- spline_of(risk)
smooth <- cmprsk::crr(mgus$time, mgus$status * (mgus$time <= 120.5), basis, gtol = 1e-12, maxiter = 100)
answer("competing", "performance", distances(1 - exp(-sum(smooth$bfitj) * exp(drop(basis %*% smooth$coef))) - risk), "external", at = 120.5)
again <- cmprsk::crr(mgus$time, mgus$status, lp, gtol = 1e-12, maxiter = 100)
answer("competing", "recalibration", list(slope = again$coef), level = "slope")
answer("competing", "equation_baseline", list(baseline = sum(again$bfitj[again$uftime <= 120.5])), "slope", "", 1, 120.5)

# Leaving out each of four periods of surgery, and pooling them.
rows <- transform(public_data("rotterdam"), time = rfstime, status = rfs, period = cut(year, c(0, 1985, 1988, 1990, Inf), FALSE))
slopes <- sapply(1:4, function(left_out) {
  d <- rows[rows$period == left_out, ]
  d$lp <- predict(cox(Surv(time, status) ~ age + nodes, rows[rows$period != left_out, ]), d)
  slope <- cox(Surv(time, status) ~ lp, d)
  answer("centres", "performance", list(concordance = concordance(Surv(time, status) ~ round(lp, 10), d, reverse = TRUE)$concordance,
                                        calibration_slope = coef(slope)), "left_out", "period", left_out)
  c(coef(slope), vcov(slope))
})
excess <- function(between) { w <- 1 / (slopes[2, ] + between); sum(w * (slopes[1, ] - weighted.mean(slopes[1, ], w))^2) - 3 }
between <- uniroot(excess, c(0, 10), tol = 1e-14)$root
# Hartung and Knapp's interval is that of a weighted regression on a constant.
pooled <- lm(slopes[1, ] ~ 1, weights = 1 / (slopes[2, ] + between))
answer("centres", "performance", with_limits("calibration_slope", c(coef(pooled), confint(pooled))), "pooled", "period")
answer("centres", "performance", with_limits("calibration_slope", coef(pooled) + c(0, -1, 1) * qt(.975, 2) * sqrt(between + vcov(pooled)[1])), "new_centre", "period")

# Van Houwelingen's shrinkage, with the baseline fitted again.
lung <- na.omit(transform(public_data("lung"), status = status == max(status))[c("time", "status", "age", "wt.loss", "ph.karno")])
fit <- cox(Surv(time, status) ~ age + wt.loss + ph.karno, lung)
factor <- 1 - 3 / (2 * diff(fit$loglik))
held <- coxph(formula(fit), lung, init = factor * coef(fit), iter.max = 0)
answer("shrunk", "equation", list(weight = coef(held)[["age"]]), "", "age")
answer("shrunk", "performance", list(expected_risk = mean(risk_by(held, lung, 365))), "apparent", at = 365)

write_answers("validation")
