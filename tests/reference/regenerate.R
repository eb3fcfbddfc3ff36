# Writes every stored answer again. Run it from this folder: Rscript regenerate.R
# Needs survival, jsonlite, cmprsk, flexsurv, glmnet, gsDesign, MatchIt, mice, mvtnorm, pmsampsize, prodlim, riskRegression, rms, rpact and survey.
for (script in setdiff(list.files(pattern = "[.]R$"), c("answers.R", "regenerate.R"))) {
  message(script)
  stopifnot(system2(file.path(R.home("bin"), "Rscript"), script) == 0)
}
