# Penalised coefficients for tests/stages/test_penalised.py, and a cross-validated deviance for given folds.
source("answers.R")
suppressPackageStartupMessages(library(glmnet))
names <- c("age", "bili", "albumin", "protime", "copper", "ast", "platelet", "alk.phos")
pbc <- transform(public_data("pbc"), time = ceiling(time / 30), entry = id %% 4 * .2 * ceiling(time / 30), weight = 1 + id %% 3)
pbc <- pbc[complete.cases(pbc[names]), ]
x <- as.matrix(pbc[names])
died <- Surv(pbc$time, pbc$status == 2)
tight <- list(thresh = 1e-18, maxit = 1e7)

coefficients <- function(study, y, penalty, ..., rows = x, model = "final") {
  fit <- glmnet(rows, y, "cox", lambda = penalty * c(4, 2, 1), cox.ties = "efron", control = tight, ...)
  for (name in colnames(rows)) answer(study, "penalised", list(coef = fit$beta[name, 3]), model, name)
}
coefficients("lasso", died, .06)
coefficients("ridge", died, .3, alpha = 0)
coefficients("elastic-net", died, .15, alpha = .4)
coefficients("forced", died, .06, penalty.factor = names != "ast")
coefficients("strata", stratifySurv(died, pbc$sex), .06)
coefficients("entry", Surv(pbc$entry, pbc$time, pbc$status == 2), .06)
coefficients("weights", died, .06, weights = pbc$weight)
coefficients("competing", died, .02)
coefficients("competing", Surv(pbc$time, pbc$status == 1), .02, model = "*")
# More columns than rows.
wide <- sapply(1:60, function(j) sin(pbc$id[1:40] * j))
colnames(wide) <- paste0("wave", 1:60)
coefficients("wide", died[1:40], .5, alpha = 0, rows = wide)

# Each fold's deviance is that of everyone less that of the other folds. Columns are scaled once.
scaled <- scale(x) * sqrt(nrow(x) / (nrow(x) - 1))
loglik <- function(beta, rows) coxph(died[rows] ~ offset(drop(scaled[rows, ] %*% beta)))$loglik
highest <- glmnet(scaled, died, "cox", cox.ties = "efron", standardize = FALSE)$lambda[1]
penalties <- highest * .83^(0:11)
deviance <- rowSums(sapply(0:9, function(fold) {
  kept <- pbc$id %% 10 != fold
  fit <- glmnet(scaled[kept, ], died[kept], "cox", lambda = penalties, cox.ties = "efron", standardize = FALSE, control = tight)
  apply(fit$beta, 2, function(beta) -2 * (loglik(beta, TRUE) - loglik(beta, kept)))
})) / sum(pbc$status == 2)
for (i in seq_along(penalties)) answer("folds", "path", list(penalty = penalties[i], deviance = deviance[[i]]), level = i)

write_answers("penalised")
