# A trial's tests, boundaries and extrapolations. Needs survival, mvtnorm, gsDesign, rpact and flexsurv.
suppressPackageStartupMessages(library(survival))
public_data <- function(name) read.csv(file.path("../../configs/examples/data", paste0(name, ".csv")))
wald <- function(fit, i = 1) unname(c(coef(fit)[i], sqrt(vcov(fit)[i, i])))
powers <- list(c(0, 0), c(0, 1), c(1, 0), c(1, 1))

# The pooled Kaplan-Meier estimate just before each of some times.
just_before <- function(d, times) {
  curve <- survfit(Surv(start, time, event) ~ 1, d)
  stepfun(curve$time, c(1, curve$surv), right = TRUE)(times)
}

# One two-by-two table for each event time of each stratum.
maxcombo <- function(d) {
  score <- numeric(4)
  covariance <- matrix(0, 4, 4)
  for (stratum in split(d, d$stratum)) {
    times <- sort(unique(stratum$time[stratum$event == 1]))
    survival <- just_before(stratum, times)
    for (i in seq_along(times)) {
      at_risk <- subset(stratum, start < times[i] & time >= times[i])
      failed <- at_risk$time == times[i] & at_risk$event == 1
      n <- nrow(at_risk)
      if (n < 2) next
      weight <- sapply(powers, function(p) survival[i]^p[1] * (1 - survival[i])^p[2])
      score <- score + weight * (sum(failed * at_risk$x) - sum(failed) * mean(at_risk$x))
      covariance <- covariance + weight %o% weight * var(at_risk$x) * sum(failed) * (n - sum(failed)) / n
    }
  }
  z <- score / sqrt(diag(covariance))
  set.seed(1)
  inside <- function(lower, upper) as.numeric(mvtnorm::pmvnorm(
    rep(lower, 4), rep(upper, 4), corr = cov2cor(covariance), algorithm = mvtnorm::GenzBretz(1e7, 1e-7)))
  list(z = z, two_sided = 1 - inside(-max(abs(z)), max(abs(z))), lower = 1 - inside(min(z), Inf),
       higher = 1 - inside(-Inf, max(z)))
}

veteran <- transform(public_data("veteran"), start = 0, event = status, x = trt - 1, stratum = celltype)
heart <- transform(public_data("heart"), time = stop, x = surgery, stratum = 1)
stopifnot(all.equal(maxcombo(veteran)$z[3]^2, survdiff(Surv(time, event) ~ x + strata(stratum), veteran, rho = 1)$chisq))

eyes <- transform(public_data("retinopathy"), start = 0, time = futime, event = status, x = trt)
pieces <- survSplit(Surv(start, time, event) ~ x + id, eyes, cut = unique(eyes$time[eyes$event == 1]))
pieces$late <- pieces$x * (1 - just_before(eyes, pieces$time))
robust_late <- coxph(Surv(start, time, event) ~ late, pieces, cluster = id)$rscore

thirds <- survSplit(Surv(time, event) ~ x + stratum, veteran, cut = c(30, 120), episode = "period")
by_period <- coxph(Surv(tstart, time, event) ~ I(x * (period == 1)) + I(x * (period == 2)) + I(x * (period == 3)) +
                     strata(stratum), thirds)

deaths <- subset(public_data("colon"), etype == 2)
pair <- transform(subset(deaths, rx != "Lev"), x = rx == "Lev+5FU")
men <- subset(pair, sex == 1)

answers <- list(
  stratified = maxcombo(veteran), entry = maxcombo(heart), robust_late = robust_late,
  periods = coef(by_period), periods_se = sqrt(diag(vcov(by_period))),
  pairwise = wald(coxph(Surv(time, status) ~ x + strata(node4), pair)),
  pairwise_chisq = survdiff(Surv(time, status) ~ x + strata(node4), pair)$chisq,
  unstratified_chisq = survdiff(Surv(time, status) ~ x, pair)$chisq,
  unstratified = wald(coxph(Surv(time, status) ~ relevel(factor(rx), "Obs"), deaths), 2),
  men = wald(coxph(Surv(time, status) ~ relevel(factor(rx), "Obs"), subset(deaths, sex == 1)), 2),
  men_median = unlist(quantile(survfit(Surv(time, status) ~ 1, subset(men, !x), conf.type = "log-log"), 0.5)))

# Boundaries. Each design ends at its planned count, but for the last, which overruns.
designs <- list(
  list(events = c(100, 190, 300), sides = 2, alpha = 0.05, spending = "obrien-fleming"),
  list(events = c(60, 75, 210, 300), sides = 2, alpha = 0.2, spending = "pocock"),
  list(events = 1:10 * 30, sides = 1, alpha = 0.025, spending = "obrien-fleming"),
  list(events = 1:10 * 30, sides = 2, alpha = 0.05, spending = "hwang-shih-decani", gamma = -4),
  list(events = 1:20 * 15, sides = 2, alpha = 0.05, spending = "pocock"),
  list(events = c(150, 152, 290, 340), sides = 1, alpha = 0.025, spending = "hwang-shih-decani", gamma = 1))
answers$boundaries <- lapply(designs, function(design) with(design, {
  gamma <- design$gamma
  times <- pmin(events / 300, 1)
  spend <- switch(spending, `obrien-fleming` = gsDesign::sfLDOF, pocock = gsDesign::sfLDPocock, gsDesign::sfHSD)
  gs <- gsDesign::gsDesign(length(events), test.type = sides, alpha = alpha / sides, sfu = spend, sfupar = gamma,
                           n.I = events, maxn.IPlan = 300, usTime = times, r = 80, tol = 1e-10)
  rp <- suppressWarnings(suppressMessages(rpact::getDesignGroupSequential(
    sided = sides, alpha = alpha, informationRates = events / max(events), typeOfDesign = "asUser",
    userAlphaSpending = pmin(sides * spend(alpha / sides, times, gamma)$spend, alpha))))
  c(design, list(gsDesign = gs$upper$bound, rpact = rp$criticalValues))
}))

# Extrapolation, in years, of one arm with and without delayed entry.
treated <- transform(subset(public_data("gbsg"), hormon == 1), time = rfstime / 365.25)
treated$start <- ifelse(treated$pid %% 2 == 0, treated$time / 3, 0)
exact <- list(reltol = 1e-14, maxit = 5000)
families <- c(exponential = "exp", weibull = "weibull", gompertz = "gompertz", gamma = "gamma",
              loglogistic = "llogis", lognormal = "lnorm", gengamma = "gengamma")
extrapolate <- function(formula) {
  fits <- c(lapply(families, function(dist) flexsurv::flexsurvreg(formula, data = treated, dist = dist, control = exact)),
            lapply(c(spline1 = 1, spline2 = 2, spline3 = 3), function(k)
              flexsurv::flexsurvspline(formula, data = treated, k = k, control = exact)))
  lapply(fits, function(fit) {
    at <- function(type, t) summary(fit, type = type, t = t, ci = FALSE, tidy = TRUE)$est
    list(loglik = fit$loglik, names = I(fit$dlist$pars), estimates = I(unname(coef(fit))), covariance = unname(vcov(fit)),
         survival = at("survival", 10), rmst = at("rmst", 30), knots = I(as.numeric(fit$knots)))
  })
}
answers$extrapolation <- extrapolate(Surv(time, rfs) ~ 1)
answers$extrapolation_entry <- extrapolate(Surv(start, time, rfs) ~ 1)
answers$robust_weibull <- vcov(survreg(Surv(futime, status) ~ 1, subset(eyes, type == "adult"), cluster = id))

jsonlite::write_json(answers, "trials.json", auto_unbox = TRUE, digits = I(10))
