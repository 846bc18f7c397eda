//! A progress bar on standard error, which is drawn only if that is a terminal.

use circ_mcmc::Monitor;
use indicatif::{ProgressBar, ProgressStyle};

/// Calls `task` with a monitor that updates the progress bar, and clears the bar afterwards.
pub(crate) fn run_with_progress_bar<T>(task: impl FnOnce(Monitor) -> T) -> T {
    let style = ProgressStyle::with_template("{msg:16} {wide_bar} {percent:>3}% {elapsed}")
        .expect("the progress bar template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    let monitor_bar = bar.clone();
    let result = task(Monitor::new(move |progress| {
        if progress.done == 0 {
            monitor_bar.set_message(progress.stage.to_owned());
            monitor_bar.set_length(progress.total as u64);
        }
        monitor_bar.set_position(progress.done as u64);
    }));
    bar.finish_and_clear();
    result
}
