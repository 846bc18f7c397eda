//! Wall time and peak memory of closures and of child processes.

use std::ffi::OsStr;
use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

/// The minimum wall time of `repeat_count` runs, in seconds. Interference only increases a time.
pub fn measure_min_seconds<T>(repeat_count: usize, mut task: impl FnMut() -> T) -> f64 {
    let measure_once = |_| {
        let start = Instant::now();
        black_box(task());
        start.elapsed().as_secs_f64()
    };
    (0..repeat_count)
        .map(measure_once)
        .fold(f64::INFINITY, f64::min)
}

/// The resource usage and output of one process.
pub struct Measurement {
    /// Wall time.
    pub seconds: f64,
    /// Peak resident memory.
    pub megabytes: f64,
    /// Standard output.
    pub stdout: String,
}

/// Runs a command under GNU time, and panics if it fails. Prefix the command
/// with `env` to change its environment.
pub fn measure_command<S: AsRef<OsStr>>(command: impl IntoIterator<Item = S>) -> Measurement {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["-f", "\n%M"])
        .args(command)
        .output()
        .expect("GNU time should be installed");
    let seconds = start.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    let kibibytes: f64 = stderr
        .lines()
        .last()
        .and_then(|line| line.parse().ok())
        .expect("the last line of stderr should be the peak memory");
    Measurement {
        seconds,
        megabytes: kibibytes * 1024e-6,
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
    }
}

/// The path of the `circ` executable in the same directory as the running program.
pub fn locate_circ() -> PathBuf {
    std::env::current_exe()
        .expect("the path of the executable should be available")
        .with_file_name("circ")
}

/// Runs `task` in a thread pool of one thread.
pub fn run_single_threaded<T: Send>(task: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .expect("the thread pool should start")
        .install(task)
}
