//! Progress, notes and warnings, on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    ops::ControlFlow,
    sync::Mutex,
    time::{Duration, Instant},
};

use confero_notice::Notice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::failure::wording;

/// How often a log that cannot show a bar gets a line.
const LINE_INTERVAL: Duration = Duration::from_secs(15);

pub fn note(message: impl Display) {
    // A closed standard error must not end the work.
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(notice: impl Into<Notice>) {
    note(format_args!("warning: {}", notice.into().worded(wording)));
}

/// A bar on a terminal, and an occasional line elsewhere. It clears itself when dropped.
pub struct Progress {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Progress {
    /// For work of a known size.
    pub fn bar(label: &str) -> Self {
        Self::new(ProgressBar::new(1), label, "{prefix} {wide_bar} {percent:>3}% {elapsed}, {eta} left")
    }

    /// For a stream of unknown length.
    pub fn counter(label: &str) -> Self {
        Self::new(ProgressBar::no_length(), label, "{prefix} {human_pos} {elapsed}")
    }

    fn new(bar: ProgressBar, label: &str, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        let bar = bar.with_style(style).with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: Mutex::new(Instant::now()) }
    }

    /// Sets a bar to a share from 0 to 1, and lets the work go on.
    pub fn follow(&self, share: f64) -> ControlFlow<()> {
        self.bar.update(|state| {
            state.set_len(10_000);
            state.set_pos((share * 10_000.0) as u64);
        });
        self.log(format_args!("{:.0}%", 100.0 * share));
        ControlFlow::Continue(())
    }

    /// As [`Self::follow`], and starts the bar anew if it was of another stage.
    pub fn follow_stage(&self, label: &'static str, share: f64) -> ControlFlow<()> {
        if self.bar.prefix() != label {
            self.bar.reset();
            self.bar.set_prefix(label);
        }
        self.follow(share)
    }

    /// Advances a counter.
    pub fn add(&self, count: u64) {
        self.bar.inc(count);
        self.log(self.bar.position());
    }

    /// Warns without tearing the bar.
    pub fn warn(&self, notice: impl Into<Notice>) {
        self.bar.suspend(|| warn(notice));
    }

    fn log(&self, position: impl Display) {
        if self.bar.is_hidden()
            && let Ok(mut last_line) = self.last_line.try_lock()
            && last_line.elapsed() >= LINE_INTERVAL
        {
            *last_line = Instant::now();
            note(format_args!("{} {position}", self.bar.prefix()));
        }
    }
}
