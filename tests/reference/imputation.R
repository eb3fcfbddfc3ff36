# Data sets that mice completed, and how it pools them, for tests/stages/test_imputation.py.
source("answers.R")
suppressPackageStartupMessages(library(mice))

lung <- public_data("lung")[c("time", "status", "age", "sex", "meal.cal", "wt.loss")]
imputed <- mice(lung, m = 6, seed = 1, printFlag = FALSE)
whole <- with(imputed, coxph(Surv(time, status) ~ age + meal.cal + wt.loss))
fewer <- with(imputed, coxph(Surv(time, status) ~ age))
pooled <- pool(whole, dfcom = Inf)$pooled
chisq <- mapply(function(a, b) 2 * (a$loglik[2] - b$loglik[2]), whole$analyses, fewer$analyses)
estimates <- sapply(whole$analyses, coef)
covariances <- simplify2array(lapply(whole$analyses, vcov))
d1 <- mitml::testConstraints(qhat = estimates, uhat = covariances, constraints = c("meal.cal", "wt.loss"))$test
d2 <- mitml::testModels(whole$analyses, fewer$analyses, method = "D2", use = "likelihood")$test
jsonlite::write_json(list(
  completed = lapply(1:6, function(i) as.list(complete(imputed, i)[c("meal.cal", "wt.loss")])),
  coef = pooled$estimate, se = sqrt(pooled$t), df = pooled$df, missing_information = pooled$fmi,
  chisq = chisq, d1_p = d1[, "P(>F)"], d2_p = d2[, "P(>F)"]
), "imputation.json", digits = 12, auto_unbox = TRUE)
