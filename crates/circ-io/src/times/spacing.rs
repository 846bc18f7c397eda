//! Tests of the order and spacing of a sequence of times, which ignore NaN.

/// Steps are equal if they differ by at most this fraction, which allows for rounding and jitter.
const STEP_TOLERANCE: f64 = 0.05;
/// In an evenly spaced sequence, this fraction of the steps is equal. The rest are gaps.
const MIN_EQUAL_STEP_FRACTION: f64 = 0.8;

fn iter_observed(times: &[f64]) -> impl Iterator<Item = f64> + Clone {
    times.iter().copied().filter(|time| !time.is_nan())
}

/// The differences between consecutive times.
pub(crate) fn iter_steps(times: &[f64]) -> impl Iterator<Item = f64> + Clone {
    let observed = iter_observed(times);
    observed
        .clone()
        .zip(observed.skip(1))
        .map(|(earlier, later)| later - earlier)
}

/// The lower median of the positive steps, or NaN if there are none.
pub(crate) fn compute_median_step(times: &[f64]) -> f64 {
    let mut steps: Vec<f64> = iter_steps(times).filter(|step| *step > 0.0).collect();
    match steps.len().checked_sub(1) {
        Some(last_index) => {
            *steps
                .select_nth_unstable_by(last_index / 2, f64::total_cmp)
                .1
        }
        None => f64::NAN,
    }
}

/// The fraction of the steps that equal the median step.
pub(crate) fn compute_regularity(times: &[f64]) -> f64 {
    let median_step = compute_median_step(times);
    let is_equal = |step: &f64| (step - median_step).abs() <= STEP_TOLERANCE * median_step;
    iter_steps(times).filter(is_equal).count() as f64 / iter_steps(times).count() as f64
}

pub(crate) fn is_evenly_spaced(times: &[f64]) -> bool {
    compute_regularity(times) >= MIN_EQUAL_STEP_FRACTION
}

pub(crate) fn sort_times(times: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = iter_observed(times).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

pub(crate) fn sort_distinct(times: &[f64]) -> Vec<f64> {
    let mut sorted = sort_times(times);
    sorted.dedup();
    sorted
}

pub(crate) fn are_integers(times: &[f64]) -> bool {
    iter_observed(times).all(|time| time.fract() == 0.0)
}

/// Whether each of at least two times is an integer, and one more than the previous time.
pub(crate) fn are_consecutive(times: &[f64]) -> bool {
    iter_steps(times).all(|step| step == 1.0)
        && iter_steps(times).next().is_some()
        && are_integers(times)
}

pub(crate) fn are_within(times: &[f64], minimum: f64, maximum: f64) -> bool {
    iter_observed(times).all(|time| (minimum..=maximum).contains(&time))
}
