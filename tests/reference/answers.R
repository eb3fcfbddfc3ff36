# Shared by the scripts that write their answers in the layout of results.csv.
suppressPackageStartupMessages(library(survival))

public_data <- function(name) read.csv(file.path("../../configs/examples/data", paste0(name, ".csv")))

answers <- list()
answer <- function(study, analysis, values, model = "", term = "", level = "", at = "") {
  answers[[length(answers) + 1]] <<- data.frame(
    study, analysis, model, term, level = as.character(level), at = as.character(at),
    statistic = names(values), value = signif(as.numeric(unlist(values)), 12))
}
write_answers <- function(name) {
  write.csv(do.call(rbind, answers), paste0(name, ".csv"), row.names = FALSE, na = "", quote = FALSE)
}
