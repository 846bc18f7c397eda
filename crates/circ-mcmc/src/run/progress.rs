//! Progress reporting and cooperative cancellation.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Cancelled;

/// The progress of one stage of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// The name of the stage, for display to the user.
    pub stage: &'a str,
    /// The number of completed units of work.
    pub done: usize,
    /// The total number of units of work in the stage.
    pub total: usize,
}

type Callback = dyn Fn(Progress<'_>) + Send + Sync;

/// A progress callback and a cancellation flag, both shared between clones. The default monitor
/// has no callback.
///
/// ```
/// use circ_mcmc::{Cancelled, Monitor};
///
/// let monitor = Monitor::new(|progress| assert!(progress.done <= progress.total));
/// let stage = monitor.stage("sampling", 100);
/// assert_eq!(stage.advance(10), Ok(()));
/// monitor.clone().cancel();
/// assert_eq!(stage.advance(10), Err(Cancelled));
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    callback: Option<Arc<Callback>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Monitor {
    /// Creates a monitor with a progress `callback`, which any thread of the run may call.
    pub fn new(callback: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self::default().on_progress(callback)
    }

    /// Sets the progress callback. To cancel the run from the callback, capture a clone of the
    /// monitor.
    #[must_use]
    pub fn on_progress(mut self, callback: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.callback = Some(Arc::new(callback));
        self
    }

    /// Requests cancellation of every run that uses this monitor or a clone of it.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Checks the cancellation flag.
    ///
    /// # Errors
    ///
    /// Returns [`Cancelled`] if [`cancel`](Self::cancel) has been called.
    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        (!self.is_cancelled.load(Ordering::Relaxed)).ok_or(Cancelled)
    }

    /// Starts a stage of `total` units of work, and reports a progress of 0.
    pub fn stage<'a>(&'a self, name: &'a str, total: usize) -> Stage<'a> {
        let stage = Stage {
            monitor: self,
            name,
            total_units: total,
            completed_units: Mutex::new(0),
        };
        stage.report_progress(0);
        stage
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Monitor")
            .field("is_cancelled", &self.is_cancelled)
            .finish_non_exhaustive()
    }
}

/// The thread-safe progress counter of one stage.
#[derive(Debug)]
pub struct Stage<'a> {
    monitor: &'a Monitor,
    name: &'a str,
    total_units: usize,
    completed_units: Mutex<usize>,
}

impl Stage<'_> {
    /// Adds `unit_count` completed units of work, and reports the progress.
    ///
    /// # Errors
    ///
    /// Returns [`Cancelled`] if the run has been cancelled.
    pub fn advance(&self, unit_count: usize) -> Result<(), Cancelled> {
        self.report_progress(unit_count);
        self.monitor.check()
    }

    fn report_progress(&self, unit_count: usize) {
        if let Some(callback) = &self.monitor.callback {
            // The lock is held during the callback, so that it receives non-decreasing counts.
            let mut completed = self
                .completed_units
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            *completed = completed.saturating_add(unit_count).min(self.total_units);
            callback(Progress {
                stage: self.name,
                done: *completed,
                total: self.total_units,
            });
        }
    }
}
