//! Printing, the progress bar and Ctrl-C.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, Once, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::run::text::printable;
use crate::run::{Progress, Run};

/// Work that ends sooner than this shows no bar.
const TICK: Duration = Duration::from_millis(120);
const STEPS: u64 = 1000;

/// The job that Ctrl-C cancels, so that it can remove its temporary file.
static JOB: Mutex<Option<Progress>> = Mutex::new(None);

fn set_job(job: Option<Progress>) -> Option<Progress> {
    std::mem::replace(&mut JOB.lock().unwrap_or_else(PoisonError::into_inner), job)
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

/// Does `work` with a progress bar, if stderr is a terminal.
pub(super) fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    static CATCH_INTERRUPTS: Once = Once::new();
    CATCH_INTERRUPTS.call_once(|| {
        // If this fails, Ctrl-C still ends the process, only less tidily.
        _ = ctrlc::set_handler(|| set_job(None).map_or_else(|| std::process::exit(130), |job| job.cancel()));
    });
    let progress = Progress::default();
    set_job(Some(progress.clone()));
    let outcome = std::thread::scope(|scope| {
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
    });
    set_job(None);
    outcome
}
