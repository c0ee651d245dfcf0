//! Printing, the progress bar and Ctrl-C.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::analysis::run_letter;
use crate::run::text::printable;
use crate::run::{Progress, Run};

/// Work that ends sooner than this shows no bar.
const TICK: Duration = Duration::from_millis(120);
const STEPS: u64 = 1000;

/// Lets Ctrl-C and a batch system's time limit end the process as usual, but remove half-written files first.
#[cfg(unix)]
pub(super) fn tidy_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    // If this fails, the signals still end the process, only less tidily.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            crate::output::abandon_encoders();
            crate::prepare::discard_unfinished_outputs();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// Prints lines of a result. Text from a trace cannot steer the terminal.
pub(super) fn print(lines: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    Ok(lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(&line)))?)
}

pub(super) fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut json = serde_json::to_string_pretty(value)?;
    // JSON lets these control characters pass as they are, and some terminals obey them.
    for control in '\u{7f}'..='\u{9f}' {
        if json.contains(control) {
            json = json.replace(control, &format!("\\u{:04x}", u32::from(control)));
        }
    }
    Ok(writeln!(io::stdout(), "{json}")?)
}

/// Tells the user something that is no part of the result. If stderr is gone, there is nobody to tell.
pub(super) fn note(line: &str) {
    _ = writeln!(io::stderr(), "{}", printable(line));
}

pub(super) fn note_repairs(run: &Run) {
    for repair in &run.catalog().repairs {
        note(&format!("repaired: {repair}"));
    }
}

/// Of several runs, it says which was repaired.
pub(super) fn note_repairs_of_each(runs: &[&Run]) {
    if let [only] = runs {
        return note_repairs(only);
    }
    for (index, run) in runs.iter().enumerate() {
        run.catalog().repairs.iter().for_each(|repair| note(&format!("repaired in {}: {repair}", run_letter(index))));
    }
}

/// Does `work` with a progress bar, if stderr is a terminal.
pub(super) fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    std::thread::scope(|scope| {
        let (running, done) = mpsc::channel::<()>();
        let watched = &progress;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:12} {wide_bar:.cyan/blue} {percent:>3}%");
            let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is valid"));
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (stage, share) = watched.state();
                bar.set_message(stage);
                bar.set_position((share * STEPS as f32) as u64);
            }
            bar.finish_and_clear();
        });
        let outcome = work(&progress);
        drop(running);
        outcome
    })
}
