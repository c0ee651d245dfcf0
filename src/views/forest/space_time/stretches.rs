//! A processor's time as a bounded number of stretches of one band each.

use super::block::Frame;
use crate::run::{Band, Result, Run, TimeRange, Wait};

/// The bins of all cylinders together.
const ALL_BINS: usize = 1 << 15;
const BINS_OF_EACH: [usize; 2] = [48, 512];

pub(super) struct Stretch {
    pub range: TimeRange,
    pub band: Band,
    /// The wait in its middle, if it is waiting and the trace explains that.
    pub wait: Option<Wait>,
}

/// Those of `processor`, as one of so many `cylinders`. What is shorter than a bin merges with its neighbours.
pub(super) fn of(run: &Run, processor: u32, frame: &Frame, cylinders: usize) -> Result<Vec<Stretch>> {
    let bins = (ALL_BINS / cylinders.max(1)).clamp(BINS_OF_EACH[0], BINS_OF_EACH[1]);
    let bin = (frame.range.length() / bins as i64).max(1);
    // Bins are counted from the start of the run, so that they do not flicker in play.
    let mut pending = Vec::new();
    pending.push(frame.drawn.from / bin..frame.drawn.to / bin + 1);
    let mut stretches = Vec::<Stretch>::new();
    while let Some(bins) = pending.pop() {
        let range = frame.drawn.clip(TimeRange::new(bins.start * bin, bins.end.saturating_mul(bin)));
        let times = run.band_times(processor, range)?;
        let Some((main, time)) = times.each().max_by_key(|&(_, time)| time).filter(|main| main.1 > 0) else { continue };
        if time < times.total() && bins.end - bins.start > 1 {
            let middle = bins.start.midpoint(bins.end);
            pending.extend([middle..bins.end, bins.start..middle]);
            continue;
        }
        // Waiting is what the block is for, so a third of a bin is enough.
        let band = if times[Band::Wait] > times.total() / 3 && run.catalog().has_events() { Band::Wait } else { main };
        match stretches.last_mut().filter(|last| last.band == band) {
            Some(last) => last.range.to = range.to,
            None => stretches.push(Stretch { range, band, wait: None }),
        }
    }
    for stretch in stretches.iter_mut().filter(|stretch| stretch.band == Band::Wait) {
        let from_the_middle = TimeRange::new(stretch.range.at(0.5), stretch.range.to);
        let middle = run.waits(processor, from_the_middle)?.next();
        stretch.wait = middle.or(run.waits(processor, stretch.range)?.next()).copied();
    }
    Ok(stretches)
}
