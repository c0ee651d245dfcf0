//! Each thread through time: whether it works or waits, and above that how many of its accesses miss.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::run::memory::{MissClass, Misses};
use crate::run::text::percent;
use crate::run::{Band, Result, Run, TimeRange};
use crate::views::memory::time_axis::{Strip, TimeAxis};
use crate::views::memory::{beside, filling, shadow, unless_left_out};
use crate::views::names::brief_name;
use crate::views::{Drawing, Inputs, LabelStyle, Shape, palette};

const MOST_ROWS: usize = 10;
const TRACK_HEIGHT: f32 = 0.7;
/// A tower is as tall as it can be when this share of the accesses miss.
const WORST_RATE: f32 = 0.35;

/// Every thread or, of each group of neighbours, one that is selected or else the one that works longest.
pub(super) fn shown(inputs: &Inputs<'_>) -> Vec<u32> {
    let run = &inputs.subject.run;
    let all: Vec<_> = run.processor_ids().collect();
    let claim = |&&thread: &&u32| (inputs.selection.contains(&thread), run.processors()[thread as usize].totals.work());
    all.chunks(all.len().div_ceil(MOST_ROWS)).filter_map(|group| group.iter().max_by_key(claim)).copied().collect()
}

/// The accesses and misses of each of `threads` in `range`, and the accesses of all.
fn tally(run: &Run, threads: &[u32], range: TimeRange) -> (Vec<(f32, Misses)>, f32) {
    let (mut sums, mut all) = (vec![(0.0, Misses::default()); threads.len()], 0.0);
    let Some(memory) = run.memory() else { return (sums, all) };
    for (thread, accesses) in memory.accesses.within(range) {
        all += accesses as f32;
        threads.binary_search(&thread).into_iter().for_each(|row| sums[row].0 += accesses as f32);
    }
    for ((cell, _), misses) in memory.misses.within(range) {
        threads.binary_search(&memory.cells[cell as usize].0.thread).into_iter().for_each(|row| sums[row].1 += misses);
    }
    (sums, all)
}

/// Draws `threads` on `strips`, and returns the classes of misses that can be seen.
pub(super) fn draw(
    drawing: &mut Drawing,
    inputs: &Inputs<'_>,
    (axis, steps): (TimeAxis, &[TimeRange]),
    threads: &[u32],
    strips: &[Strip],
) -> Result<BTreeSet<MissClass>> {
    let (run, mut classes) = (&inputs.subject.run, BTreeSet::new());
    // A handful of accesses that all miss make no tower.
    let usual = tally(run, threads, axis.range).1 / (steps.len() * run.processors().len()).max(1) as f32;
    for &step in steps {
        let [left, right] = axis.ends(step);
        for ((&thread, strip), (accesses, misses)) in threads.iter().zip(strips).zip(tally(run, threads, step).0) {
            let lit = |colour| axis.lit(unless_left_out(colour, thread, inputs), step);
            let (times, mut x) = (run.band_times(thread, step)?, left);
            for (band, time) in [(Band::Compute, times.work()), (Band::Wait, times[Band::Wait] + times[Band::Transfer])]
            {
                let width = (right - left) * time as f32 / step.length() as f32;
                if width > 0.02 {
                    // A table of accesses does not say what a thread does between them.
                    let is_silent = band == Band::Compute && accesses == 0.0 && usual > 0.0;
                    let colour = if is_silent { shadow(palette::band(band)) } else { palette::band(band) };
                    let block = strip.part(0.5, 0.92).block([x, x + width], [0.0, TRACK_HEIGHT]);
                    drawing.add(Shape::Box, filling(block, lit(colour)).radiant(0.2));
                }
                x += width;
            }
            let tallest = (strip.front - strip.back) * 0.5;
            let height = (misses.total() as f32 / accesses.max(usual).max(1.0) / WORST_RATE).min(1.0) * tallest;
            if height > 0.15 {
                let block = strip.part(0.2, 0.45).block([left, right - (right - left) * 0.15], [0.0, height]);
                drawing.add(Shape::Box, filling(block, lit(palette::miss(misses.dearest()))).radiant(0.2));
                classes.insert(misses.dearest());
            }
        }
    }
    let window = inputs.moment.window;
    let (sums, all) = tally(run, threads, window);
    for ((&thread, strip), (accesses, misses)) in threads.iter().zip(strips).zip(sums) {
        strip.draw_plinth(drawing);
        let (times, end) = (run.band_times(thread, window)?, strip.end(-1.0));
        let colour = if inputs.selection.contains(&thread) { palette::SELECTED } else { palette::thread(thread) };
        let badge = strip.part(0.25, 0.75).block([end.x - 1.4, end.x + 0.2], [0.0, 1.6]);
        drawing.add(Shape::Box, filling(badge, colour).radiant(0.35).of(thread));
        drawing.labels.push(beside(
            LabelStyle::Name,
            brief_name(run, thread),
            end - Vec3::X * 2.0,
            Vec3::NEG_X,
            colour,
        ));
        let share = |part: f64, whole: f64| percent((part / whole.max(1.0) * 100.0).round() / 100.0);
        let waits = share(times[Band::Wait] as f64, window.length() as f64);
        let text = match () {
            () if all == 0.0 => format!("works {}, waits {waits}", share(times.work() as f64, window.length() as f64)),
            () if accesses < all / 200.0 => "hardly any work".to_owned(),
            () if times[Band::Wait] > window.length() / 10 => {
                format!("{} of work, waits {waits}", share(accesses.into(), all.into()))
            }
            () => {
                let missed = share(misses.total() as f64, accesses.into());
                format!("{} of work, {missed} miss", share(accesses.into(), all.into()))
            }
        };
        drawing.labels.push(beside(LabelStyle::Tick, text, strip.end(1.0) + Vec3::X, Vec3::X, palette::QUIET_TEXT));
    }
    Ok(classes)
}
