# Writes rows.sas7bdat, since no Python library can. Run it in this folder.
rows <- data.frame(id = 1:4, arm = c("A", "B", "A", "B"), age = c(61.5, 70, haven::tagged_na("A"), 48.25),
                   time = c(10, 20, 30, 1400), status = c(1, 0, 1, 1), start = as.Date("2020-02-01"))
rows$stop <- rows$start + rows$time
attr(rows$age, "label") <- "Age at entry"
haven::write_sas(rows, "rows.sas7bdat")
