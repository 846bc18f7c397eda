//! The global and local maxima of a sequence.

/// The index of the first largest value, or 0 if no value is above −∞.
pub(crate) fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let keep_larger =
        |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values
        .into_iter()
        .enumerate()
        .fold((0, f64::NEG_INFINITY), keep_larger)
        .0
}

/// The indices of the `max_count` largest local maxima, largest first. An end point can be one.
pub(crate) fn find_local_maxima(values: &[f64], max_count: usize) -> Vec<usize> {
    let is_local_maximum = |&index: &usize| {
        values[index]
            > index
                .checked_sub(1)
                .map_or(f64::NEG_INFINITY, |previous| values[previous])
            && values
                .get(index + 1)
                .is_none_or(|next| values[index] >= *next)
    };
    let mut maxima: Vec<usize> = (0..values.len()).filter(is_local_maximum).collect();
    let descending = |a: &usize, b: &usize| values[*b].total_cmp(&values[*a]).then(a.cmp(b));
    if maxima.len() > max_count {
        maxima.select_nth_unstable_by(max_count, descending);
        maxima.truncate(max_count);
    }
    maxima.sort_unstable_by(descending);
    maxima
}
