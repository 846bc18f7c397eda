# Times one R peer library and prints the minimum time in seconds: peers.R TASK [ARGUMENT...].
# TASK names one of the time_ functions, without that prefix.
arguments <- commandArgs(trailingOnly = TRUE)
measure_min_seconds <- function(task, repeat_count) min(replicate(repeat_count, system.time(task())[["elapsed"]]))
set.seed(1)

time_truncated_normal <- function(lower, upper, mode) {
  draw_count <- 2e6
  location <- if (mode == "varying") runif(draw_count, -1e-3, 1e-3) else 0
  task <- function() truncnorm::rtruncnorm(draw_count, as.numeric(lower), as.numeric(upper), location)
  measure_min_seconds(task, 3) / draw_count
}

time_diagnostics <- function() {
  draws <- posterior::as_draws_array(array(rnorm(4e6), c(1000, 4, 1000)))
  measure_min_seconds(function() posterior::summarise_draws(draws, "rhat", "ess_bulk", "ess_tail"), 1)
}

# The caller times the whole process, including start-up and file access, so this returns 0.
time_limma <- function(expression_path, sheet_path, output_path) {
  sheet <- read.delim(sheet_path)
  column_classes <- c("character", rep("numeric", nrow(sheet)))
  values <- as.matrix(read.delim(expression_path, row.names = 1, colClasses = column_classes))
  cosine <- cos(2 * pi * sheet$time / 24)
  sine <- sin(2 * pi * sheet$time / 24)
  design <- if (is.null(sheet$group)) model.matrix(~ cosine + sine) else model.matrix(~ sheet$group * (cosine + sine))
  fit <- limma::eBayes(limma::lmFit(values, design), trend = TRUE)
  write.table(limma::topTable(fit, coef = ncol(design) - 1:0, number = Inf), output_path, sep = "\t")
  0
}

cat(do.call(paste0("time_", arguments[1]), as.list(arguments[-1])), "\n")
