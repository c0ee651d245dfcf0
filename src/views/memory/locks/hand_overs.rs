//! Some turns at one lock, each as long as it really was, in the order in which the lock was handed over.

use std::collections::BTreeSet;

use glam::Vec3;

use super::Locks;
use crate::analysis::{Lock, Turn};
use crate::run::text::grouped;
use crate::run::time::rounded;
use crate::run::{Band, TimeRange};
use crate::views::memory::time_axis::{Strip, TimeAxis, draw_arc};
use crate::views::memory::{beside, filling, select, unless_left_out};
use crate::views::names::brief_name;
use crate::views::{Action, Drawing, Inputs, LabelStyle, Shape, Target, View, palette};

pub(super) const MOST_TURNS: usize = 20;
const HOLD_HEIGHT: f32 = 4.5;
const WAIT_HEIGHT: f32 = 0.7;
const NARROWEST: f32 = 0.2;

/// The turns that begin in `range`.
pub(super) fn within(lock: &Lock, range: TimeRange) -> &[Turn] {
    let before = |time| lock.turns.partition_point(|turn| turn.got < time);
    &lock.turns[before(range.from)..before(range.to.saturating_add(1))]
}

/// Draws the turns up to the play head, or else those after the first `skip`. Returns which they are, and their threads.
pub(super) fn draw(drawing: &mut Drawing, inputs: &Inputs<'_>, lock: &Lock, skip: usize) -> (String, Vec<u32>) {
    let (run, moment, all) = (&inputs.subject.run, inputs.moment, within(lock, inputs.moment.range));
    let played = || all.partition_point(|turn| turn.got <= moment.window.to).saturating_sub(MOST_TURNS);
    let first = moment.moving_length.map_or(skip.min(all.len().saturating_sub(1)), |_| played());
    let turns = &all[first..all.len().min(first + MOST_TURNS)];
    let (Some(from), Some(to)) = (turns.iter().map(|t| t.asked).min(), turns.iter().map(|t| t.left).max()) else {
        return (format!("No turn from {}", moment.range), Vec::new());
    };
    let axis = TimeAxis { range: TimeRange::new(from, to.max(from + 1)), moment };
    let threads = Vec::from_iter(turns.iter().map(|turn| turn.processor).collect::<BTreeSet<_>>());
    let strips = Strip::share_out(&vec![1.0; threads.len()], 12.0);
    for (&thread, strip) in threads.iter().zip(&strips) {
        strip.draw_plinth(drawing);
        let (name, colour) = (brief_name(run, thread), palette::thread(thread));
        drawing.labels.push(beside(LabelStyle::Name, name, strip.end(-1.0), Vec3::NEG_X, colour));
        let (hint, action) = ("Click to go back to all locks.".to_owned(), Box::new(View::Locks(Locks::default())));
        drawing.targets.push(Target { bounds: strip.whole(0.0), hint, action: Action::Become(action) });
    }
    let mut released: Option<(u32, Vec3)> = None;
    for (number, &Turn { processor, asked, got, left }) in (first as u64 + 1..).zip(turns) {
        let strip = strips[threads.partition_point(|&thread| thread < processor)];
        let colour = |colour| unless_left_out(colour, processor, inputs);
        let wait = strip.part(0.38, 0.62).block([axis.x(asked), axis.x(got)], [0.0, WAIT_HEIGHT]);
        let ends = [axis.x(got), axis.x(left).max(axis.x(got) + NARROWEST)];
        let hold = strip.part(0.25, 0.75).block(ends, [0.0, HOLD_HEIGHT]);
        if got > asked {
            drawing.add(Shape::Box, filling(wait, colour(palette::band(Band::Wait))).radiant(0.2));
        }
        drawing.add(Shape::Box, filling(hold, colour(palette::thread(processor))).radiant(0.25));
        let top = |x: f32| Vec3::new(x, HOLD_HEIGHT, strip.at(0.5));
        let before = released.replace((processor, top(ends[1])));
        if let Some((_, from)) = before.filter(|before| before.0 != processor && !lock.is_barrier) {
            draw_arc(drawing, [from, top(ends[0])], 1.5 + from.distance(top(ends[0])) * 0.14, palette::TEXT, 0.8);
        }
        let held = if lock.is_barrier { String::new() } else { format!(", and holds it for {}", rounded(left - got)) };
        let hint =
            format!("Turn {}: {} waits {}{held}.", grouped(number), brief_name(run, processor), rounded(got - asked));
        drawing.targets.push(Target { bounds: wait.union(hold), hint, action: select(run, processor) });
    }
    axis.draw(drawing, &strips);
    let [from, to, count] = [first + 1, first + turns.len(), all.len()].map(|number| grouped(number as u64));
    (format!("Turns {from} to {to} of {count}  ·  {}", axis.range), threads)
}
