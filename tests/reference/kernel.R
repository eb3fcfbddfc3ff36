# The Cox kernel under every combination of ties, strata, weights, entry times and clusters, on 60 simulated rows.
suppressPackageStartupMessages(library(survival))
set.seed(11)
n <- 60
d <- data.frame(a = round(rnorm(n), 2), b = rbinom(n, 1, .4), stratum = rbinom(n, 2, .5),
                weight = sample(c(.5, 1, 2.5), n, TRUE), cluster = sample(0:19, n, TRUE), event = rbinom(n, 1, .75))
d$time <- pmin(ceiling(rexp(n, exp(.5 * d$a - .6 * d$b) / 6)), 14)
d$entry <- floor(runif(n) * d$time * .7)
first <- 1:6
control <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 50)
grid <- expand.grid(ties = c("efron", "breslow"), strata = 0:1, weights = 0:1, entry = 0:1, cluster = 0:1,
                    stringsAsFactors = FALSE)

one <- function(case) {
  d$y <- if (case$entry) Surv(d$entry, d$time, d$event) else Surv(d$time, d$event)
  d$w <- if (case$weights) d$weight else rep(1, n)
  form <- if (case$strata) y ~ a + b + strata(stratum) else y ~ a + b
  plain <- coxph(form, d, weights = w, ties = case$ties, control = control, robust = FALSE, model = TRUE)
  fit <- if (case$cluster) coxph(form, d, weights = w, ties = case$ties, control = control, cluster = cluster, model = TRUE)
         else plain
  curve <- summary(survfit(fit, data.frame(a = .7, b = 1, stratum = 1)), times = c(2, 5, 9), extend = TRUE)
  out <- c(case, list(
    coef = unname(coef(fit)), variance = vcov(fit), loglik = fit$loglik[2],
    score = if (case$cluster) drop(fit$rscore) else fit$score, wald = fit$wald.test,
    martingale = unname(resid(plain)[first]),
    score_residuals = t(resid(plain, "score", weighted = TRUE)[first, ]),
    dfbeta = t(resid(plain, "dfbeta", weighted = TRUE)[first, ]),
    schoenfeld_squares = unname(colSums(resid(plain, "schoenfeld")^2)),
    ph = unname(cox.zph(plain, "identity")$table[, "chisq"]), survival = curve$surv, survival_se = curve$std.err))
  if (!case$weights) {
    ranks <- concordance(fit)
    out <- c(out, concordance = unname(ranks$concordance), concordance_se = sqrt(drop(ranks$var)),
             list(deviance = unname(resid(plain, "deviance")[first])))
  }
  out
}
cases <- lapply(split(grid, seq_len(nrow(grid))), function(case) one(as.list(case)))
jsonlite::write_json(list(data = as.list(d), cases = unname(cases)), "kernel.json", digits = I(11), auto_unbox = TRUE)
