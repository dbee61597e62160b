# Prints the estimates, CR2 standard errors and degrees of freedom that tests/measure/test_regression.py expects.
#
#     Rscript validation/club_sandwich.R    (needs the R package clubSandwich)

library(clubSandwich)
table <- read.csv("tests/data/clustered_shares.csv")
show <- function(formula, cluster, term) {
  test <- coef_test(lm(formula, table), vcov = "CR2", cluster = cluster, coefs = term)
  cat(deparse(formula), term, format(c(test$beta, test$SE, test$df_Satt), digits = 10), "\n")
}
show(share ~ party + year, table$source, "partyb")
show(share ~ party + year, table$source, "year")
show(share ~ year + source, table$source, "year")
show(share ~ party + year, seq_len(nrow(table)), "partyb")
