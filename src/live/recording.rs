//! Keeps a growing run in a file that can be opened at any moment, also after its writer was killed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Feed, Snapshot, limits};
use crate::prepare::{Error, check_replaceable, write_atomically};
use crate::run::slices::Recorder;
use crate::run::{self, Result};

const PERIOD: Duration = Duration::from_millis(300);
/// Of a large run, only the newest slice of each period is written.
const BYTES_PER_PERIOD: usize = 256 << 10;

/// A recording on a thread of its own, so that a slow disk holds up nothing else.
pub struct Recording(JoinHandle<Result<(), Error>>);

impl Recording {
    /// Fails at once if `path` cannot be written. An old file there stays until the first report.
    pub fn start(path: &Path, feed: &Feed) -> Result<Self, Error> {
        check_replaceable(path)?;
        match write_atomically(path, &[], |_| Err(Error::at(path)(run::Error::Cancelled))) {
            Err(Error { cause: run::Error::Cancelled, .. }) | Ok(_) => {}
            Err(error) => return Err(error),
        }
        let (tape, feed) = (Tape { path: path.to_owned(), recorder: None }, feed.clone());
        Ok(Self(std::thread::spawn(move || {
            tape.follow(&feed).inspect_err(|error| feed.requests().fault = Some(format!("recording failed: {error}")))
        })))
    }

    /// Waits until the last state of the feed is written.
    pub fn finish(self) -> Result<(), Error> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

pub(super) struct Tape {
    pub path: PathBuf,
    pub recorder: Option<Recorder>,
}

impl Tape {
    fn follow(mut self, feed: &Feed) -> Result<(), Error> {
        let mut state = Arc::default();
        loop {
            state = feed.state_after(&state);
            state.snapshot.iter().try_for_each(|snapshot| self.add(snapshot))?;
            if state.is_last {
                return self.recorder.map_or(Ok(()), Recorder::finish).map_err(Error::at(&self.path));
            }
            feed.rest(PERIOD);
        }
    }

    pub fn add(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let (path, grid) = (&self.path, snapshot.grid().map_err(Error::at(&self.path))?);
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| recorder.size() < limits::RECORDING_BYTES) {
            return recorder.add(&snapshot.sliced, grid, BYTES_PER_PERIOD).map_err(Error::at(path));
        }
        // Whoever has mapped the old file keeps it.
        let mut begin = |file: &std::fs::File| {
            self.recorder.insert(Recorder::new(file.try_clone()?)?).add(&snapshot.sliced, grid, usize::MAX)
        };
        write_atomically(path, &[], |file| begin(file).map_err(Error::at(path))).map(drop)
    }
}
