//! One lock through time: who holds it, and above that how many threads wait.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Locks;
use crate::analysis::Lock;
use crate::run::text::{counted, elided, percent, significant};
use crate::run::time::summed;
use crate::run::{Band, Nanos, TimeRange};
use crate::views::memory::time_axis::{HEIGHT, Strip, TimeAxis};
use crate::views::memory::{beside, filling, unless_left_out};
use crate::views::{Action, Drawing, Inputs, Label, LabelStyle, Shape, Target, View, palette};

const HOLD_HEIGHT: f32 = 1.0;
const MOST_HOLDERS_IN_STEP: usize = 8;

pub(super) struct Queue {
    /// In each step, a stretch for each holder that is as long as all its turns there.
    pub holds: Vec<(TimeRange, u32)>,
    /// The mean number of threads that wait in each step.
    lengths: Vec<(TimeRange, f32)>,
    /// The most that can wait.
    users: usize,
    turns: u64,
    waiting_s: f64,
    holding_s: f64,
}

impl Queue {
    pub fn of(lock: &Lock, steps: &[TimeRange]) -> Self {
        let overlaps = |from: Nanos, to: Nanos| {
            let first = steps.partition_point(|step| step.to <= from);
            let touched = (first..steps.len()).take_while(move |&step| steps[step].from < to);
            touched.map(move |step| (step, steps[step].clip(TimeRange::new(from, to))))
        };
        let (mut waited, mut turns) = (vec![0.0; steps.len()], 0);
        // By holder, when it first holds the lock in a step, and for how long in all.
        let mut held = vec![BTreeMap::<u32, (Nanos, Nanos)>::new(); steps.len()];
        for turn in &lock.turns {
            overlaps(turn.asked, turn.got).for_each(|(step, part)| waited[step] += part.length() as f64);
            for (step, part) in overlaps(turn.got, turn.left).filter(|_| !lock.is_barrier) {
                held[step].entry(turn.processor).or_insert((part.from, 0)).1 += part.length();
            }
            turns += u64::from(overlaps(turn.got, turn.got + 1).next().is_some());
        }
        let holding: f64 = held.iter().flat_map(BTreeMap::values).map(|hold| hold.1 as f64).sum();
        let mut holds = Vec::new();
        for (step, holders) in steps.iter().zip(held) {
            let mut holders = Vec::from_iter(holders);
            holders.sort_by_key(|holder| holder.1);
            let mut free = step.from;
            for group in holders.chunks(holders.len().div_ceil(MOST_HOLDERS_IN_STEP).max(1)) {
                let (from, length) = (free.max(group[0].1.0), group.iter().map(|holder| holder.1.1).sum::<Nanos>());
                free = from.saturating_add(length);
                holds.push((step.clip(TimeRange::new(from, free)), group[0].0));
            }
        }
        Self {
            holds,
            lengths: steps
                .iter()
                .zip(&waited)
                .map(|(&step, time)| (step, (time / step.length() as f64) as f32))
                .collect(),
            users: lock.users().len(),
            turns,
            waiting_s: waited.iter().sum::<f64>() / 1e9,
            holding_s: holding / 1e9,
        }
    }

    pub fn draw(&self, drawing: &mut Drawing, lock: &Lock, strip: Strip, axis: TimeAxis, inputs: &Inputs<'_>) {
        strip.draw_plinth(drawing);
        for &(range, thread) in &self.holds {
            let colour = axis.lit(unless_left_out(palette::thread(thread), thread, inputs), range);
            let block = strip.part(0.55, 0.95).block(axis.ends(range), [0.0, HOLD_HEIGHT]);
            drawing.add(Shape::Box, filling(block, colour).radiant(0.35));
        }
        let (waiting, mut tallest) = (palette::band(Band::Wait), (0.0, Vec3::ZERO));
        for &(range, length) in self.lengths.iter().filter(|step| step.1 > 0.01) {
            let ([left, right], height) =
                (axis.ends(range), (length / self.users.max(4) as f32).min(1.0) * HEIGHT * 1.2);
            let block = strip.part(0.05, 0.5).block([left, right - (right - left) * 0.15], [0.0, height.min(HEIGHT)]);
            drawing.add(Shape::Box, filling(block, axis.lit(waiting, range)).radiant(0.25));
            if length > tallest.0 && axis.is_present(range) {
                tallest = (length, block.centre().with_y(block.max.y));
            }
        }
        let duration = axis.range.length().max(1) as f64 / 1e9;
        let is_long = self.waiting_s > 0.3 * duration;
        let colour = if is_long { waiting.towards(palette::TEXT, 0.3) } else { palette::QUIET_TEXT };
        if is_long && tallest.0 > 0.0 {
            let text = format!("{} of {} threads wait", significant(tallest.0.into(), 2), self.users);
            drawing.labels.push(Label {
                colour,
                gap: 20.0,
                ..Label::new(LabelStyle::Callout, text, tallest.1, Vec3::Y)
            });
        }
        let kind = if lock.is_barrier { "barrier" } else { "lock" };
        let name = elided(&lock.name, 24);
        let name = if name.contains(kind) || name.contains("mutex") { name } else { format!("{kind} {name}") };
        drawing.labels.push(beside(LabelStyle::Name, &name, strip.end(-1.0), Vec3::NEG_X, palette::TEXT));
        let waited = format!("{} waited", summed(self.waiting_s));
        drawing.labels.push(beside(LabelStyle::Tick, &waited, strip.end(1.0), Vec3::X, colour));
        let site = lock.site.as_ref().map(|site| format!(" at {}", elided(site, 40))).unwrap_or_default();
        let held = if lock.is_barrier {
            String::new()
        } else {
            format!(", held {} of the time", percent(self.holding_s / duration))
        };
        let hint =
            format!("{name}{site}\n{}, {waited}{held}\n\nClick to see single turns.", counted(self.turns, "turn"));
        let action = Action::Become(Box::new(View::Locks(Locks { lock: Some(lock.name.clone()), skip: 0 })));
        drawing.targets.push(Target { bounds: strip.whole(tallest.1.y.max(HOLD_HEIGHT)), hint, action });
    }
}
