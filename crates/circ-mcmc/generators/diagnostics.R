# Writes AR(1) chains and their reference diagnostics from the posterior package. In the crate directory:
#     Rscript generators/diagnostics.R > tests/mcmc/diagnostics.txt
# Each line has the number of chains, R-hat, the bulk and tail effective sample sizes,
# the Monte Carlo standard error of the mean, and then the concatenated chains.
suppressMessages(library(posterior))
set.seed(1)
simulate_chains <- function(chain_count, draw_count, autocorrelation, shift = 0, scale = 1) {
  sapply(seq_len(chain_count), function(chain) {
    noise <- stats::filter(rnorm(draw_count), autocorrelation, method = "recursive")
    round(shift * chain + scale^chain * as.numeric(noise), 3)
  })
}
cases <- list(
  simulate_chains(4, 100, 0),
  simulate_chains(4, 101, 0.7),
  simulate_chains(1, 300, 0.5),
  simulate_chains(2, 200, -0.6),
  simulate_chains(3, 80, 0.3, shift = 1),
  simulate_chains(4, 80, 0, scale = 2),
  round(simulate_chains(4, 90, 0.4)),
  simulate_chains(2, 900, 0.999),
  round(exp(simulate_chains(2, 150, 0.5)), 3)
)
for (draws in cases) {
  diagnostics <- c(rhat(draws), ess_bulk(draws), ess_tail(draws), mcse_mean(draws))
  cat(ncol(draws), sprintf("%.12g", diagnostics), draws)
  cat("\n")
}
