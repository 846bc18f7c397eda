//! The summary sentences and warnings of `circ spectrum`.

use bsa::{Fit, LocalFit, SearchLimit, SeriesFit, Status};
use circ_dist::empirical;

use crate::format::{format_count, format_name_list, format_significant};
use crate::summary::describe_unfitted;

pub(super) fn describe_findings(fit: &Fit) -> Vec<String> {
    let fitted_count = fit
        .series
        .iter()
        .filter(|series| series.status == Status::Ok)
        .count();
    let mut periods: Vec<_> = fit
        .series
        .iter()
        .filter(|series| series.rhythmic)
        .map(|series| series.components[0].period)
        .collect();
    periods.sort_by(|left, right| left.estimate.total_cmp(&right.estimate));
    let mut findings = vec![format!(
        "A rhythm was found in {} of {}, at a Bayes factor above {}.",
        periods.len(),
        format_count(fitted_count, "series"),
        bsa::BAYES_FACTOR_THRESHOLD
    )];
    findings.extend(match periods[..] {
        [] => None,
        [period] => Some(format!(
            "Its period is {} (95% credible interval {} to {}).",
            format_significant(period.estimate),
            format_significant(period.lower),
            format_significant(period.upper)
        )),
        [shortest, .., longest] => {
            let mut estimates: Vec<f64> = periods.iter().map(|period| period.estimate).collect();
            Some(format!(
                "The median period is {}, and the range is {} to {}.",
                format_significant(empirical::median(&mut estimates)),
                format_significant(shortest.estimate),
                format_significant(longest.estimate)
            ))
        }
    });
    findings.extend(list_rhythmic_series(
        fit,
        "More than one frequency",
        |series| series.components.len() > 1,
    ));
    findings.extend(describe_unfitted(fit.series.len() - fitted_count, "series"));
    findings
}

pub(super) fn describe_warnings(fit: &Fit) -> impl Iterator<Item = String> {
    [
        list_rhythmic_series(
            fit,
            "The period drifts, so its interval is too narrow (--window estimates it over time)",
            |series| series.has_period_drift,
        ),
        list_rhythmic_series(
            fit,
            "The period is at a bound of the search range, and may be a trend or lie outside the \
             range",
            |series| series.is_at_search_bound,
        ),
        list_rhythmic_series(
            fit,
            "The posterior of the period has a second mode (see rival_period)",
            SeriesFit::has_notable_secondary_mode,
        ),
    ]
    .into_iter()
    .flatten()
}

/// Reports each iteration limit that was reached, whether or not the series is rhythmic: an
/// incomplete search can also miss a rhythm.
pub(super) fn describe_search_limits(fit: &Fit, local_fits: &[LocalFit]) -> Vec<String> {
    let mut warnings = Vec::new();
    for limit in SearchLimit::ALL {
        let affected_series = fit
            .series
            .iter()
            .filter(|series| series.limits_reached.contains(&limit));
        warnings.extend(list_names(
            &format!("The results may be inexact because {limit}"),
            affected_series.map(|series| &series.name),
        ));
    }
    let affected_series = local_fits.iter().filter(|series| {
        series
            .periods
            .iter()
            .any(|window| window.has_reached_search_limit)
    });
    warnings.extend(list_names(
        "Some windows in local.tsv may be inexact because the search reached an iteration limit",
        affected_series.map(|series| &series.name),
    ));
    warnings
}

/// Applies [`list_names`] to the rhythmic series that satisfy `predicate`.
fn list_rhythmic_series(
    fit: &Fit,
    statement: &str,
    predicate: fn(&SeriesFit) -> bool,
) -> Option<String> {
    let matching_series = fit
        .series
        .iter()
        .filter(|series| series.rhythmic && predicate(series));
    list_names(statement, matching_series.map(|series| &series.name))
}

/// Returns `statement` followed by `names`, or `None` if there are no names.
fn list_names<'a>(statement: &str, names: impl Iterator<Item = &'a String>) -> Option<String> {
    let list = format_name_list(names);
    (!list.is_empty()).then(|| format!("{statement}: {list}."))
}

#[cfg(test)]
mod tests {
    use bsa::{Bsa, Series};

    use super::*;

    #[test]
    fn search_limits_are_reported_for_the_affected_series() -> Result<(), bsa::Error> {
        // Constant series are not searched, so only the limits set below are reached.
        let series = Series::new((0..24).map(f64::from).collect::<Vec<_>>())?
            .with("first", vec![1.0; 24])?
            .with("second", vec![2.0; 24])?;
        let mut fit = Bsa::new().fit(&series)?;
        let mut local_fits = Bsa::new().local(&series, 12)?;
        assert!(describe_search_limits(&fit, &local_fits).is_empty());

        let limit = SearchLimit::ModeIterations;
        fit.series[1].limits_reached.push(limit);
        local_fits[0].periods[0].has_reached_search_limit = true;
        assert_eq!(
            describe_search_limits(&fit, &local_fits),
            [
                &format!("The results may be inexact because {limit}: second."),
                "Some windows in local.tsv may be inexact because the search reached an iteration \
                 limit: first."
            ]
        );
        Ok(())
    }
}
