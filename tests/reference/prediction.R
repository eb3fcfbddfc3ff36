# Performance measures and predicted risks for tests/stages/test_prediction.py.
source("answers.R")
suppressPackageStartupMessages({ library(prodlim); library(riskRegression) })
exact <- coxph.control(eps = 1e-11, toler.chol = 1e-13, iter.max = 100)

observed_risk <- function(d, t) summary(survfit(Surv(time, factor(status, 0:2)) ~ 1, d), times = t)$pstate[[1, 2]]
scores <- function(risk, d, t) {
  found <- Score(list(risk), Hist(time, status) ~ 1, d[c("time", "status")], times = t, cause = 1, se.fit = FALSE, summary = "ipa")
  list(auc = found$AUC$score$AUC, brier = found$Brier$score$Brier[2], scaled_brier = found$Brier$score$IPA[2])
}
# `risk_at(t)` gives each row's predicted risk.
measures <- function(study, kind, d, risk_at, t, threshold) {
  risk <- risk_at(t)
  observed <- observed_risk(d, t)
  answer(study, "performance", c(scores(risk, d, t), expected_risk = mean(risk), oe_ratio = observed / mean(risk)), kind, at = t)
  acted <- risk >= threshold
  among <- observed_risk(d[acted, ], t)
  odds <- threshold / (1 - threshold)
  answer(study, "net_benefit", list(net_benefit = mean(acted) * (among - (1 - among) * odds), treat_all = observed - (1 - observed) * odds),
         kind, "", threshold, t)
}
harrell <- function(found) list(concordance = found$concordance, concordance_lower = found$concordance - qnorm(.975) * sqrt(found$var))

# A spline, built on Rotterdam and frozen for GBSG.
breast <- function(name) transform(public_data(name), time = rfstime, status = rfs)
rotterdam <- breast("rotterdam")
knots <- quantile(rotterdam$age, seq(.05, .95, length.out = 4))
fit <- coxph(Surv(time, status) ~ rms::rcs(age, knots) + nodes + size, rotterdam, control = exact)
for (kind in c("apparent", "external")) {
  d <- if (kind == "apparent") rotterdam else breast("gbsg")
  d$lp <- round(predict(fit, d, reference = "zero"), 10)
  base <- basehaz(fit, centered = FALSE)
  risk_at <- function(t) 1 - exp(-base$hazard[findInterval(t, base$time)] * exp(d$lp))
  measures("spline", kind, d, risk_at, 1800, .4)
  uno <- concordance(Surv(time, status) ~ lp, d, reverse = TRUE, timewt = "n/G2", ymax = 1800)$concordance
  answer("spline", "performance", list(uno = uno), kind, at = 1800)
  grid <- 1:10 * 180
  over_time <- sapply(grid, function(t) unlist(c(scores(risk_at(t), d, t), risk = observed_risk(d, t))))
  answer("spline", "performance", c(
    harrell(concordance(Surv(time, status) ~ lp, d, reverse = TRUE)),
    mean_auc = weighted.mean(over_time["auc", ], diff(c(0, over_time["risk", ]))),
    integrated_brier = mean((c(0, over_time["brier", -10]) + over_time["brier", ]) / 2)), kind)
  top <- (rank(d$lp) - .5) / nrow(d) >= .9
  answer("spline", "calibration", list(expected_risk = mean(risk_at(1800)[top]), observed_risk = observed_risk(d[top, ], 1800)), kind, "", 10, 1800)
  if (kind == "apparent") highest <- quantile(d$lp, .84, type = 1)
  answer("spline", "risk_group", list(observed_risk = observed_risk(d[d$lp > highest, ], 1800)), kind, "", "risk4", 1800)
}
slope <- coxph(Surv(time, status) ~ lp, d, control = exact)
answer("spline", "performance", list(calibration_slope = coef(slope), calibration_slope_upper = confint(slope)[2]), "external")

chisq <- 2 * diff(fit$loglik)
heuristic <- 1 - 6 / chisq
answer("spline", "shrinkage", list(heuristic = heuristic))
needed <- pmsampsize::pmsampsize("s", csrsquared = heuristic * (1 - exp(-chisq / fit$n)), parameters = 6,
                                 rate = fit$nevent / sum(rotterdam$time), timepoint = 1800, meanfup = mean(rotterdam$time))$results_table
for (i in 1:2) answer("spline", "riley", list(needed = needed[i, "Samp_size"]), c("shrinkage", "optimism")[i])

# Strata, and each parametric family.
fit <- coxph(Surv(time, status) ~ age + nodes + strata(size), rotterdam, control = exact)
measures("strata", "apparent", rotterdam, function(t) 1 - predict(fit, transform(rotterdam, time = t), type = "survival"), 1800, .4)
answer("strata", "performance", harrell(concordance(fit)), "apparent")
for (family in c("exponential", "weibull", "loglogistic", "lognormal")) {
  fit <- survreg(Surv(time, status) ~ age + nodes, rotterdam, dist = family, control = survreg.control(rel.tolerance = 1e-13))
  d <- breast("gbsg")
  d$lp <- predict(fit, d, type = "lp")
  measures(family, "external", d, function(t) psurvreg(t, d$lp, fit$scale, family), 1800, .4)
  refit <- survreg(Surv(time, status) ~ lp, d, dist = family, control = survreg.control(rel.tolerance = 1e-13))
  answer(family, "performance", list(calibration_slope = coef(refit)[2] * fit$scale / refit$scale), "external")
}

# Competing events: the measures, of risks from a Fine-Gray model; and then of risks that combine the causes.
mgus <- subset(transform(public_data("mgus2"), time = ptime, status = match(first, c("progression", "death"), 0)), !is.na(mspike))
x <- as.matrix(mgus[c("age", "mspike")])
fit <- cmprsk::crr(mgus$time, mgus$status, x, gtol = 1e-12, maxiter = 100)
mgus$lp <- round(drop(x %*% fit$coef), 10)
measures("competing", "apparent", mgus, function(t) 1 - exp(-sum(fit$bfitj[fit$uftime <= t]) * exp(mgus$lp)), 120, .05)
answer("competing", "performance", harrell(concordance(Surv(ifelse(status == 2, 1e6, time), status == 1) ~ lp, mgus, reverse = TRUE)), "apparent")
# Wolbers and others (2014), pair by pair.
censoring <- prodlim(Hist(time, status > 0) ~ 1, mgus, reverse = TRUE)
followed <- c(1, censoring$surv)[match(mgus$time, censoring$time)]
pairs <- sapply(which(mgus$status == 1 & mgus$time <= 120), function(i) with(mgus, {
  later <- time > time[i] | (time == time[i] & status != 1)
  weight <- (later / followed[i] + (!later & status == 2) / followed) / followed[i]
  c(sum(weight * ((lp[i] > lp) + (lp[i] == lp) / 2)), sum(weight))
}))
answer("competing", "performance", list(uno = sum(pairs[1, ]) / sum(pairs[2, ])), "apparent", at = 120)
risk <- predictRisk(CSC(Hist(time, status) ~ age + mspike, mgus), mgus, 120, cause = 1)[, 1]
answer("causes", "performance", c(scores(risk, mgus, 120)[c("auc", "brier")], expected_risk = mean(risk)), "apparent", at = 120)
weights <- with(mgus, ifelse(time <= 120, (status > 0) / followed, 1 / predict(censoring, times = 120)))
slope <- coef(glm(time <= 120 & status == 1 ~ log(-log(1 - risk)), quasibinomial("cloglog"), mgus, weights))[2]
ordered <- concordance(Surv(ifelse(status == 2, 1e6, time), status == 1) ~ risk, mgus, reverse = TRUE)$concordance
answer("causes", "performance", list(calibration_slope = slope, concordance = ordered), "apparent")

# Delayed entry.
channing <- subset(public_data("channing"), age > ageentry & ageentry >= 800)
fit <- coxph(Surv(ageentry, age, death) ~ I(gender == 2), channing, control = exact)
at_mean <- basehaz(fit, centered = FALSE)
answer("entry", "equation_baseline", list(baseline = at_mean$hazard[findInterval(1000, at_mean$time)] * exp(coef(fit) * mean(channing$gender == 2))), "", "", 1, 1000)
answer("entry", "performance", list(concordance = concordance(fit)$concordance), "apparent")

write_answers("prediction")
