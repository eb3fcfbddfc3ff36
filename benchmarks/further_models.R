# R's side of further_models.py: Rscript further_models.R JOB FILE prints each peer's seconds and answer.
suppressPackageStartupMessages(library(survival))
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[2])
d$died <- d$status == 1
on <- function(left, extra = "") as.formula(paste(left, "~ treated + x1 + x2 + x3 + x4 + x5", extra))
se <- function(fit, i = 1) sqrt(vcov(fit)[i, i])
late_entry <- list(
  survival = function() se(coxph(on("Surv(entry, time, died)"), d)))

# Each peer is named after its package. cmprsk::crr takes time in the square of the rows, so mets stands in for it.
peers <- switch(arguments[1],
  incidence = list(cmprsk = function() cmprsk::cuminc(d$time, d$status, d$treated)$Tests[1, "stat"]),
  fine_gray = list(mets = function() se(mets::cifreg(on("Event(time, status)"), d, cause = 1, propodds = NULL))),
  entry = late_entry,
  pieces = late_entry,
  cluster = list(survival = function() se(coxph(on("Surv(time, died)"), d, cluster = centre))),
  frailty = list(survival = function() coxph(on("Surv(time, died)", "+ frailty(centre)"), d)$history[[1]]$theta),
  multistate = list(survival = function() {
    survfit(Surv(entry, time, factor(status)) ~ 1, d, id = id, se.fit = FALSE)
    coxph(on("Surv(entry, time, died)"), d[d$entry == 0, ])
    coxph(on("Surv(entry, time, died)"), d[d$entry > 0, ])
    se(coxph(on("Surv(entry, time, status == 2)"), d[d$entry == 0, ]), 2)
  }),
  propensity = list(MatchIt = function() {
    score <- fitted(glm(treated ~ x1 + x2 + x3 + x4 + x5, binomial, d))
    d$fifth <- cut(score, c(0, quantile(score, 1:4 / 5), 1))
    coxph(Surv(time, died) ~ treated + strata(fifth), d)
    d$pair <- MatchIt::matchit(treated ~ x1, d, distance = qlogis(score), caliper = .2, m.order = "largest")$subclass
    coxph(Surv(time, died) ~ treated, d[!is.na(d$pair), ], cluster = pair)
    d$w <- ifelse(d$treated == 1, mean(d$treated) / score, (1 - mean(d$treated)) / (1 - score))
    se(coxph(Surv(time, died) ~ treated, d, weights = w, robust = TRUE))
  }),
  survey = list(survey = function() {
    se(survey::svycoxph(on("Surv(time, died)"), survey::svydesign(~district, strata = ~region, weights = ~weight, data = d)))
  }),
  # As White and Royston advise: the event indicator and the cumulative hazard stand for the outcome.
  imputation = list(mice = function() {
    d$hazard <- mice::nelsonaalen(d, time, died)
    imputed <- mice::mice(d[c("treated", paste0("x", 1:5), "died", "hazard")], m = 20, seed = 1, printFlag = FALSE)
    fits <- lapply(mice::complete(imputed, "all"), function(rows) coxph(on("Surv(d$time, died)"), rows))
    mice::pool(fits)$pooled$estimate[1]
  }),
  extrapolation = list(flexsurv = function() {
    for (arm in split(transform(d, years = time / 365.25), d$treated)) {
      fits <- c(lapply(c("exp", "weibull", "gompertz", "gamma", "llogis", "lnorm", "gengamma"),
                       function(dist) flexsurvreg(Surv(years, died) ~ 1, data = arm, dist = dist)),
                lapply(1:3, function(k) flexsurvspline(Surv(years, died) ~ 1, data = arm, k = k)))
      for (fit in fits) {
        summary(fit, t = c(3000, 6000) / 365.25, ci = FALSE)
        mean <- summary(fit, type = "rmst", t = 10000 / 365.25, ci = FALSE, tidy = TRUE)$est
      }
    }
    365.25 * mean
  }),
  weibull = list(survival = function() se(survreg(on("Surv(time, died)"), d), 2)),
  gamma = list(flexsurv = function() flexsurv::flexsurvreg(on("Surv(time, died)"), data = d, dist = "gengamma")$res["Q", 1]))

found <- vapply(names(peers), function(name) {
  suppressPackageStartupMessages(library(name, character.only = TRUE))
  seconds <- system.time(answer <- peers[[name]]())[["elapsed"]]
  sprintf('"R %s": [%f, %.10g]', name, seconds, answer)
}, "")
cat("{", toString(found), "}")
