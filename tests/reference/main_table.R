# A cohort paper's main table, subgroups, curve and weighted curves, for tests/stages/test_main_table.py.
source("answers.R")

d <- transform(public_data("flchain"), flc = kappa + lambda, died = status != "alive")[seq(1, 7874, 5), ]
ratio <- function(fit, column) list(coef = coef(fit)[[column]], se = sqrt(vcov(fit)[column, column]))
cox <- function(terms, rows) coxph(reformulate(terms, quote(Surv(days, died))), rows, eps = 1e-11, toler.chol = 1e-13)
models <- list(`Model 1` = c("age", "sex"), `Model 2` = c("age", "sex", "creatinine"))

groups <- list(quantiles = cut(d$flc, quantile(d$flc, 0:3 / 3), paste0("Q", 1:3), include.lowest = TRUE),
               cut = relevel(cut(d$flc, c(0, 2.005, 4.005, Inf), c("<2.005", "middle", ">=4.005"), right = FALSE), "middle"))
for (study in names(groups)) {
  d <- transform(d, group = groups[[study]], per_sd = flc / sd(flc))
  d$score <- ave(d$flc, d$group, FUN = median)
  rows <- d[!is.na(d$creatinine), ]
  top <- levels(d$group)[3]
  rate <- with(rows[rows$group == top, ], poisson.test(sum(died), sum(days)))
  answer(study, "summary", list(events = rate$statistic, rate = rate$estimate, rate_lower = rate$conf.int[1], rate_upper = rate$conf.int[2]), "models", "flc", top)
  answer(study, "cox", ratio(cox("group", rows), 2), "unadjusted", "flc", top)
  for (name in names(models)) {
    model <- paste0("model:", name)
    fit <- cox(c("group", models[[name]]), rows)
    answer(study, "cox", ratio(fit, 2), model, "flc", top)
    answer(study, "exposure_test", list(chisq = 2 * (fit$loglik[2] - cox(models[[name]], rows)$loglik[2]), df = 2), model, "flc")
    answer(study, "trend", ratio(cox(c("score", models[[name]]), rows), 1), model, "flc", "score")
    answer(study, "per_sd", ratio(cox(c("per_sd", models[[name]]), rows), 1), model, "flc")
  }
  for (sex in c("F", "M")) answer(study, "subgroup", ratio(cox(c("group", "age", "creatinine"), rows[rows$sex == sex, ]), 2), "", "flc", top, paste0("sex=", sex))
  answer(study, "interaction", list(chisq = 2 * (cox(c("group * sex", "age", "creatinine"), rows)$loglik[2] - fit$loglik[2])), "subgroups", "sex")
  curve <- cox(c("rms::rcs(flc, 4)", models[[2]]), rows)
  bends <- coef(curve)[2:3]
  answer(study, "dose_response", list(chisq = bends %*% solve(vcov(curve)[2:3, 2:3], bends)), "overall", "flc", "nonlinear")
  answer(study, "dose_response", list(chisq = 2 * (curve$loglik[2] - cox(models[[2]], rows)$loglik[2])), "overall", "flc", "overall")
}

score <- fitted(glm(I(sex == "M") ~ age + flc, binomial, d, epsilon = 1e-12))
d$w <- ifelse(d$sex == "M", 1 - score, score)
at <- lapply(c(F = "F", M = "M"), function(sex) summary(survfit(Surv(days, died) ~ 1, d[d$sex == sex, ], weights = w, id = id, robust = TRUE), times = 3000))
answer("overlap", "propensity", list(effective_n = sum(d$w)^2 / sum(d$w^2)), "overlap")
answer("overlap", "propensity_km", list(survival = at$M$surv, se = at$M$std.err, difference = at$M$surv - at$F$surv,
                                        difference_se = sqrt(at$M$std.err^2 + at$F$std.err^2)), "overlap", "sex", "M", 3000)

write_answers("main_table")
