//! What the server tells the other threads, and what they ask of it.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Knob;
use crate::run::slices::SlicedRun;
use crate::run::{Grid, Nanos, Result, Run};

/// How it stands with the ranks. These are fields of `live --json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// The ranks that the program says it has.
    pub ranks: u32,
    /// Those with a connection.
    pub connected: u32,
    /// Those that have reported, but not for a second, and have not ended.
    pub silent: u32,
    /// Those that have said that they end.
    pub ended: u32,
    /// The reports that have arrived.
    pub reports: u64,
    /// Those that the ranks say they could not send.
    pub dropped: u64,
    /// The connections that were refused, or closed for a fault.
    pub refused: u64,
}

/// The run at one moment.
pub struct Snapshot {
    pub(super) sliced: SlicedRun,
    pub(super) grid: Arc<OnceLock<Grid>>,
    /// When its time 0 was.
    pub began: Instant,
}

impl Snapshot {
    pub(super) fn grid(&self) -> Result<&Grid> {
        if let Some(known) = self.grid.get() {
            return Ok(known);
        }
        let found = self.sliced.grid()?;
        Ok(self.grid.get_or_init(|| found))
    }

    /// How far it is known.
    pub fn duration(&self) -> Nanos {
        self.sliced.duration
    }

    /// It as a run like any other.
    pub fn run(&self) -> Result<Run> {
        self.sliced.run(self.grid()?)
    }
}

/// All that is known at one moment.
#[derive(Clone, Default)]
pub struct State {
    /// There is none before the first report.
    pub snapshot: Option<Arc<Snapshot>>,
    /// The ranks and their reports.
    pub counts: Counts,
    /// The first few of the silent ranks.
    pub silent: Vec<u32>,
    /// What can be turned.
    pub knobs: Vec<Knob>,
    /// Who was refused and why, for the last few.
    pub refusals: Vec<String>,
    /// What has gone wrong with listening or recording.
    pub fault: Option<String>,
    /// Whether no other state will follow.
    pub is_last: bool,
}

/// What has been asked of the server since it last looked.
#[derive(Default)]
pub(super) struct Requests {
    pub turns: BTreeMap<String, f64>,
    pub fault: Option<String>,
    pub stop: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<Arc<State>>,
    changed: Condvar,
    requests: Mutex<Requests>,
}

/// A handle to a server for any thread.
#[derive(Clone, Default)]
pub struct Feed(Arc<Shared>);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Feed {
    /// The newest state.
    pub fn state(&self) -> Arc<State> {
        Arc::clone(&locked(&self.0.state))
    }

    fn wait(&self, longest: Duration, waits: impl Fn(&Arc<State>) -> bool) -> Arc<State> {
        let waits = |state: &mut Arc<State>| !state.is_last && waits(state);
        let waited = self.0.changed.wait_timeout_while(locked(&self.0.state), longest, waits);
        Arc::clone(&waited.unwrap_or_else(PoisonError::into_inner).0)
    }

    /// The newest state, as soon as that is another than `seen`, or the last.
    pub fn state_after(&self, seen: &Arc<State>) -> Arc<State> {
        self.wait(Duration::MAX, |state| Arc::ptr_eq(state, seen))
    }

    /// Lets `time` pass, unless the last state comes sooner.
    pub fn rest(&self, time: Duration) {
        self.wait(time, |_| true);
    }

    /// Sends `value`, or the nearest in its range, to all ranks that have the knob called `name`.
    pub fn turn(&self, name: &str, value: f64) {
        self.requests().turns.insert(name.to_owned(), value);
    }

    pub(super) fn requests(&self) -> MutexGuard<'_, Requests> {
        locked(&self.0.requests)
    }

    pub(super) fn publish(&self, state: State) {
        *locked(&self.0.state) = Arc::new(state);
        self.0.changed.notify_all();
    }
}
