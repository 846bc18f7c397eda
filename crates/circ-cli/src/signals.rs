//! Handling of Ctrl-C and of termination signals.

use crate::output::remove_staging_and_exit;
use crate::summary::print_error_line;

/// The shell convention for termination by SIGINT: 128 plus the signal number.
const INTERRUPT_EXIT_STATUS: i32 = 130;

/// Makes SIGINT, SIGTERM and SIGHUP delete the unfinished results and exit. A SIGHUP that the
/// caller ignores, as `nohup` does, stays ignored.
pub(crate) fn install_handler() -> Result<(), ctrlc::Error> {
    #[cfg(unix)]
    let was_hangup_ignored = ignore_hangup();
    ctrlc::set_handler(|| {
        remove_staging_and_exit(INTERRUPT_EXIT_STATUS, || print_error_line("interrupted"))
    })?;
    #[cfg(unix)]
    if was_hangup_ignored {
        ignore_hangup();
    }
    Ok(())
}

/// Ignores SIGHUP, and returns whether it was ignored already.
#[cfg(unix)]
#[expect(
    unsafe_code,
    reason = "the standard library has no interface to signal dispositions"
)]
fn ignore_hangup() -> bool {
    // SAFETY: `SIG_IGN` installs no handler, and the previous disposition is only compared.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}
