# The fit of one_fit.py, on the doubles that it wrote: Rscript one_fit.R FILE ROWS
suppressPackageStartupMessages(library(survival))
arguments <- commandArgs(TRUE)
columns <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
y <- Surv(columns[, 1], columns[, 2])
x <- columns[, -(1:2)]
whole <- system.time(fit <- coxph(y ~ x))
bare <- system.time(coxph.fit(x, y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE))
cat(sprintf('{"seconds": %f, "further": %f, "coef": [%s]}', whole[["elapsed"]], bare[["elapsed"]], toString(coef(fit))))
