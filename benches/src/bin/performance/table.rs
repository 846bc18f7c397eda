//! The table that compares a time with a peer library's.

use circ_benches::markdown::print_table_header;

/// Formats a time to three significant figures, with a unit from ns to s.
pub(crate) fn format_duration(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds >= *scale)
        .unwrap_or((1e-9, "ns"));
    let decimals = usize::from(seconds < 100.0 * scale) + usize::from(seconds < 10.0 * scale);
    format!("{:.decimals$} {unit}", seconds / scale)
}

pub(crate) fn print_comparison_header() {
    print_table_header(&[
        "Task",
        "Time",
        "Peer",
        "Peer's time",
        "Speed-up",
        "Target speed-up",
    ]);
}

pub(crate) fn print_comparison(
    task: &str,
    seconds: f64,
    (peer, peer_seconds): (&str, f64),
    target_speedup: &str,
) {
    println!(
        "| {task} | {} | {peer} | {} | {:.1} | {target_speedup} |",
        format_duration(seconds),
        format_duration(peer_seconds),
        peer_seconds / seconds
    );
}
