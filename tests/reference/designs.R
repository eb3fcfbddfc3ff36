# Kernels that allow for a design, for tests/stats: knots, extreme values, standardisation and competing events.
suppressPackageStartupMessages({ library(survival); library(prodlim); library(riskRegression) })
set.seed(5)
tight <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)

# Knots, for samples small and large, with ties at either end, in the middle and throughout.
shapes <- list(
  smooth = function(n) round(rnorm(n), 2), counts = function(n) rpois(n, 3), few = function(n) sample(6, n, TRUE),
  zeros = function(n) round(rexp(n) * rbinom(n, 1, .6), 2), ceiling = function(n) pmin(round(rexp(n), 2), 1.5),
  both = function(n) pmin(pmax(round(rnorm(n), 2), -1), 1), heap = function(n) round(rnorm(n), 1) * rbinom(n, 1, .3))
knots <- list()
for (shape in shapes) for (n in c(9, 30, 99, 130)) {
  x <- shape(n)
  of <- function(k) {
    capture.output(found <- try(suppressWarnings(attr(rms::rcs(x, k), "parms")), silent = TRUE))
    I(if (is.numeric(found)) unname(found) else numeric(0))
  }
  knots[[length(knots) + 1]] <- list(values = x, knots = lapply(3:7, of))
}

n <- 300
d <- data.frame(x = round(rnorm(n), 2), site = rbinom(n, 1, .5))
d$a <- rbinom(n, 1, plogis(.5 * d$x + d$site - .5))
first <- rexp(n, .2 * exp(.5 * d$x + .3 * d$a + .5 * d$site))
other <- rexp(n, .15 * exp(-.4 * d$x))
end <- pmin(runif(n, 2, 8), ifelse(d$a == 1, rexp(n, .2), Inf))
d$time <- round(pmin(first, other, end), 6)
d$cause <- ifelse(end < pmin(first, other), 0, ifelse(first < other, 1, 2))
d$quarter <- ceiling(d$time * 4) / 4
d$id <- seq_len(n)
times <- c(1, 3)

# The g-formula with influence-function errors, for one cause and for two.
averaged <- function(fit) {
  found <- ate(fit, treatment = "arm", data = d, times = times, cause = 1, verbose = FALSE)
  list(risk = found$meanRisk[order(treatment, time)]$estimate, se = found$meanRisk[order(treatment, time)]$se,
       difference_se = found$diffRisk$se)
}
d$arm <- factor(d$a)
d$dead <- as.integer(d$cause > 0)
ate_answers <- list(
  one = averaged(coxph(Surv(time, dead) ~ arm + x + strata(site), d, x = TRUE, control = tight)),
  two = averaged(CSC(Hist(time, cause) ~ arm + x + strata(site), d)))

# A baseline for each level: the area under the mean of survfit's curves.
separate <- coxph(Surv(time, dead) ~ x + strata(a), d, control = tight)
rmst <- sapply(0:1, function(level) mean(summary(survfit(separate, transform(d, a = level)), rmean = 4)$table[, "rmean"]))

# Incidence for single subjects.
incidence <- t(predictRisk(CSC(Hist(time, cause) ~ a + x, d), data.frame(a = 1, x = c(-1, 2)), times, cause = 1))

crr <- function(time, group) {
  fit <- cmprsk::crr(time, d$cause, d[c("a", "x")], cengroup = group, gtol = 1e-13, maxiter = 100)
  list(coef = unname(fit$coef), se = sqrt(diag(fit$var)))
}
gray <- function(time) cmprsk::cuminc(time, d$cause, d$a + (d$x > 1), d$site)$Tests[1, "stat"]

jsonlite::write_json(list(
  knots = knots, data = as.list(d[c("x", "site", "a", "time", "quarter", "cause")]), ate = ate_answers, rmst = rmst,
  incidence = incidence, crr = list(time = crr(d$time, d$a + 2 * d$site), quarter = crr(d$quarter, d$a + 2 * d$site)),
  gray = list(time = gray(d$time), quarter = gray(d$quarter))), "designs.json", digits = I(11), auto_unbox = TRUE)
