# The peers of prediction.py.
#   Rscript prediction.R lasso FILE        prints the penalty that cross-validation chose
#   Rscript prediction.R at FILE PENALTY   prints the lasso's coefficients at that penalty
#   Rscript prediction.R score FILE        prints the seconds that Score took, and its standard errors
arguments <- commandArgs(TRUE)
rows <- data.table::fread(arguments[2])

if (arguments[1] == "score") {
  suppressPackageStartupMessages({ library(survival); library(prodlim); library(riskRegression) })
  seconds <- system.time(
    found <- Score(list(rows$risk), Hist(time, status) ~ 1, rows, times = 3, null.model = FALSE, cens.model = "km")
  )[["elapsed"]]
  cat(seconds, found$AUC$score$se, found$Brier$score$se)
} else {
  markers <- as.matrix(rows[, !c("time", "status")])
  outcome <- survival::Surv(rows$time, rows$status)
  if (arguments[1] == "lasso") {
    # The default path goes on to a hundredth of the highest penalty, and takes many minutes.
    set.seed(1)
    cat(glmnet::cv.glmnet(markers, outcome, family = "cox", cox.ties = "efron", nlambda = 50, lambda.min.ratio = 0.1)$lambda.min)
  } else {
    path <- as.numeric(arguments[3]) * c(2, 1.4, 1)
    cat(glmnet::glmnet(markers, outcome, "cox", cox.ties = "efron", lambda = path, control = list(thresh = 1e-14))$beta[, 3])
  }
}
