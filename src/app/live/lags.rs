//! How far the picture is behind the program, at its worst: when the next one has been drawn.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::{Render, RenderApp, RenderSystems};

const STEP: Duration = Duration::from_millis(10);
const STEPS: usize = 3000;

#[derive(Default)]
struct Tally {
    /// The moment in the program that the newest picture shows, and the one of a picture that is being replaced.
    shown: Option<Instant>,
    replaced: Option<Instant>,
    /// How often the lag was up to so many steps.
    counts: Vec<u64>,
    lately: Option<Duration>,
}

/// The lags of all pictures of the present.
#[derive(Resource, Clone, Default)]
pub struct Lags(Arc<Mutex<Tally>>);

impl Lags {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn measure_in(&self, app: &mut App) {
        let lags = self.clone();
        app.sub_app_mut(RenderApp).add_systems(Render, (move || lags.end_frame()).in_set(RenderSystems::Cleanup));
    }

    /// Says which `moment` this frame shows, if it is meant to show the present.
    pub(super) fn show(&self, moment: Option<Instant>) {
        let mut tally = self.tally();
        tally.replaced = std::mem::replace(&mut tally.shown, moment).filter(|&old| moment.is_some_and(|new| new > old));
    }

    fn end_frame(&self) {
        let mut tally = self.tally();
        let Some(lag) = tally.replaced.take().map(|moment| moment.elapsed()) else { return };
        tally.counts.resize(STEPS + 1, 0);
        tally.counts[(lag.div_duration_f64(STEP).ceil() as usize).min(STEPS)] += 1;
        tally.lately = Some(tally.lately.map_or(lag, |lately| (lately * 3 + lag) / 4));
    }

    pub(in crate::app) fn lately(&self) -> Option<Duration> {
        self.tally().lately
    }

    /// The seconds that this `share` of them stay within.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let counts = &self.tally().counts;
        let (wanted, mut sum) = (counts.iter().sum::<u64>() as f64 * share, 0);
        let steps = counts.iter().position(|count| {
            sum += count;
            sum as f64 >= wanted
        });
        steps.map(|steps| (STEP * steps as u32).as_millis() as f64 / 1e3)
    }
}
