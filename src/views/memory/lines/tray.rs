//! Draws one cache line.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;

use super::history::{History, Step};
use crate::run::memory::{ByteMask, Memory, MissClass};
use crate::run::text::{counted, elided, grouped};
use crate::views::memory::time_axis::{HEIGHT, LENGTH, Strip, TimeAxis, draw_arc, on_arc};
use crate::views::memory::{beside, filling, in_words, select, unless_left_out};
use crate::views::names::brief_name;
use crate::views::palette::{self, Colour};
use crate::views::{Action, Drawing, Inputs, Label, LabelStyle, Mark, Shape, Target};

const TRACK_HEIGHT: f32 = 1.3;
const MOST_ARCS_IN_STEP: usize = 5;
const MOST_THREADS_IN_STEP: usize = 16;
const MOST_STRETCHES: usize = 4;
/// A shallower tray has no room to name its bytes and threads.
const DEEP: f32 = 18.0;
/// How often a spark flies along its arc while the range plays.
const FLIGHTS: f64 = 24.0;

pub(super) struct Tray<'a> {
    pub memory: &'a Memory,
    pub inputs: &'a Inputs<'a>,
    pub axis: TimeAxis,
    pub strip: Strip,
    pub history: &'a History,
    /// Whether it stands at the back, where a callout hides nothing.
    pub is_first: bool,
}

fn arc_height(heat: f32) -> f32 {
    1.0 + (HEIGHT - 4.0) * heat.powf(0.7)
}

impl Tray<'_> {
    /// The stretches of `bytes`, or one around them all if they are many.
    fn stretches(&self, bytes: ByteMask) -> Vec<Range<u64>> {
        let all: Vec<_> = self.memory.geometry.stretches(bytes).collect();
        if all.len() > MOST_STRETCHES { std::iter::once(all[0].start..all[all.len() - 1].end).collect() } else { all }
    }

    fn lane(&self, bytes: &Range<u64>) -> Strip {
        let line = self.memory.geometry.line() as f32;
        let lane = self.strip.part(bytes.start as f32 / line, bytes.end as f32 / line);
        let margin = ((lane.front - lane.back) * 0.1).min(0.35);
        Strip { back: lane.back + margin, front: lane.front - margin }
    }

    fn bytes_in_words(&self, bytes: ByteMask) -> String {
        let each = self.stretches(bytes).into_iter().map(|bytes| format!("{}–{}", bytes.start, bytes.end - 1));
        if bytes == 0 { "none".to_owned() } else { each.collect::<Vec<_>>().join(", ") }
    }

    fn arc_colour(&self) -> Colour {
        let misses = self.history.users.misses();
        let is_false = misses[MissClass::FalseSharing] > misses[MissClass::TrueSharing];
        palette::miss(if is_false { MissClass::FalseSharing } else { MissClass::TrueSharing })
    }

    /// `click` says what `action` does.
    pub fn draw(&self, drawing: &mut Drawing, (click, action): (&str, Action)) {
        let (line, history) = (&self.memory.lines[self.history.line], self.history);
        self.strip.draw_plinth(drawing);
        self.draw_ruler(drawing);
        let mut holder = None;
        for step in &history.steps {
            self.draw_holder(drawing, step, &mut holder);
            let places = self.draw_tracks(drawing, step);
            self.draw_arcs(drawing, step, &places);
        }
        let is_hot = history.heat > 0.1;
        let colour = if is_hot { self.arc_colour().towards(palette::TEXT, 0.3) } else { palette::QUIET_TEXT };
        let gap = if self.is_deep() { 26.0 } else { 4.0 };
        let name = beside(LabelStyle::Name, elided(&line.name, 18), self.strip.end(-1.0), Vec3::NEG_X, palette::TEXT);
        drawing.labels.push(Label { gap, ..name });
        let invalidations = counted(history.invalidations, "invalidation");
        if is_hot && self.is_first {
            let top = Vec3::new(0.0, arc_height(history.heat), self.strip.at(0.1));
            drawing.add(
                Shape::Glow,
                Mark::new(top / Vec3::new(1.0, 2.0, 1.0), Vec3::splat(LENGTH * 0.45), colour.faded(0.1 * history.heat)),
            );
            let callout = Label::new(LabelStyle::Callout, &invalidations, top, Vec3::Y);
            drawing.labels.push(Label { colour, gap: 16.0, ..callout });
        } else if !self.is_deep() {
            drawing.labels.push(beside(LabelStyle::Tick, &invalidations, self.strip.end(1.0), Vec3::X, colour));
        }
        self.name_threads(drawing);
        let hint = format!(
            "The line of {} at {:#x}\n{invalidations}\nMisses: {}\n\nClick to {click}.",
            elided(&line.name, 60),
            line.address,
            in_words(history.present_users.misses()),
        );
        drawing.targets.push(Target { bounds: self.strip.whole(0.1), hint, action });
    }

    fn is_deep(&self) -> bool {
        self.strip.front - self.strip.back >= DEEP
    }

    fn draw_ruler(&self, drawing: &mut Drawing) {
        let line = self.memory.geometry.line();
        for byte in (0..=line).step_by((line as usize / 8).max(1)) {
            let z = self.strip.at(byte as f32 / line as f32);
            let [left, right] = [-0.5, 0.5].map(|side| Vec3::new(side * LENGTH, 0.04, z));
            let opacity = if byte % line == 0 { 0.6 } else { 0.14 };
            drawing.add(Shape::Line, Mark::line(left, right, 1.0, palette::STRUCTURE.faded(opacity)));
            if self.is_deep() {
                let text = if byte == 0 { "byte 0".to_owned() } else { byte.to_string() };
                drawing.labels.push(beside(LabelStyle::Tick, text, left, Vec3::NEG_X, palette::QUIET_TEXT));
            }
        }
    }

    /// A thread that was the only one to use the line keeps it while nobody does. `holder` has its written bytes.
    fn draw_holder(&self, drawing: &mut Drawing, step: &Step, holder: &mut Option<(u32, ByteMask)>) {
        match (step.users.0.first_key_value(), *holder) {
            (Some((&thread, used)), _) => *holder = (step.users.0.len() == 1).then_some((thread, used.written)),
            (None, Some((thread, written))) => {
                for bytes in self.stretches(written) {
                    let block = self.lane(&bytes).block(self.axis.ends(step.range), [0.0, TRACK_HEIGHT / 4.0]);
                    drawing.add(Shape::Box, filling(block, self.colour(thread, step)));
                }
            }
            (None, None) => {}
        }
    }

    fn colour(&self, thread: u32, step: &Step) -> Colour {
        self.axis.lit(unless_left_out(palette::thread(thread), thread, self.inputs), step.range)
    }

    /// Threads that write in the same step take turns along it. Returns the middle of each thread's track.
    fn draw_tracks(&self, drawing: &mut Drawing, step: &Step) -> BTreeMap<u32, Vec3> {
        let [left, right] = self.axis.ends(step.range);
        let users = || step.users.0.iter().step_by(step.users.0.len().div_ceil(MOST_THREADS_IN_STEP).max(1));
        let is_contested = !step.invalidations.is_empty();
        let turns = users().filter(|user| is_contested || user.1.written != 0).count().max(1) as f32;
        let (mut turn, mut places) = (0.0, BTreeMap::new());
        let readers = users().filter(|user| user.1.read & !user.1.written != 0).count().max(1) as f32;
        for (&thread, used) in users() {
            let ends = [turn, turn + 1.0].map(|share| left + (right - left) * share / turns);
            turn += f32::from(is_contested || used.written != 0);
            let colour = self.colour(thread, step);
            for bytes in self.stretches(used.read & !used.written) {
                let pane = self.lane(&bytes).block([left, right], [0.08; 2]);
                drawing.add(Shape::Pane, filling(pane, colour.faded(0.05 / readers)));
                places.insert(thread, pane.centre().with_x(ends[0].midpoint(ends[1])));
            }
            for bytes in self.stretches(used.written) {
                let block = self.lane(&bytes).block(ends, [0.0, TRACK_HEIGHT]);
                drawing.add(Shape::Box, filling(block, colour).radiant(0.35));
                places.insert(thread, block.centre().with_y(TRACK_HEIGHT));
            }
        }
        places
    }

    /// An arc flies from the thread that writes to the thread that loses its copy.
    fn draw_arcs(&self, drawing: &mut Drawing, step: &Step, places: &BTreeMap<u32, Vec3>) {
        let selection = self.inputs.selection;
        let concerns =
            |pair: &&(u32, u32)| selection.is_empty() || selection.contains(&pair.0) || selection.contains(&pair.1);
        let mut pairs: Vec<_> = step.invalidations.iter().filter(|pair| concerns(&pair.0)).collect();
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.1));
        let (colour, is_present) = (self.arc_colour(), self.axis.is_present(step.range));
        let opacity = (0.3 + 0.65 * step.heat.sqrt()) * if is_present { 1.0 } else { 0.07 };
        // A thread that did nothing in this step loses the copy that it used earlier.
        let resting = |thread: u32| {
            let used = self.history.users.0.get(&thread).map_or(0, |used| used.read | used.written);
            let z = self.stretches(used).first().map_or(self.strip, |bytes| self.lane(bytes)).at(0.5);
            Vec3::new(self.axis.x(step.range.from), 0.0, z)
        };
        for (rank, (&(writer, loser), _)) in (0_u8..).map(f32::from).zip(pairs.into_iter().take(MOST_ARCS_IN_STEP)) {
            let ends = [writer, loser].map(|thread| places.get(&thread).copied().unwrap_or_else(|| resting(thread)));
            let reach = ((ends[0].z - ends[1].z).abs() / (self.strip.front - self.strip.back) * 2.7).min(1.0);
            let height = arc_height(step.heat) * (0.5 + 0.5 * reach - 0.04 * rank);
            draw_arc(drawing, ends, height, colour, opacity);
            if is_present && step.heat > 0.15 {
                let phase = self.axis.range.share(self.inputs.moment.window.to) * FLIGHTS;
                let share = (phase.fract() as f32 + rank * 0.37 + ends[0].x.abs() * 0.13).fract();
                let spark = Mark::new(
                    on_arc(ends[0], ends[1], height, share),
                    Vec3::splat(0.5),
                    colour.towards(palette::TEXT, 0.5),
                );
                drawing.add(Shape::Spark, spark);
            }
        }
    }

    /// Each writer's bytes stand at the right end, with a name if there is room.
    fn name_threads(&self, drawing: &mut Drawing) {
        let run = &self.inputs.subject.run;
        let mut users: Vec<_> = self.history.users.0.iter().collect();
        users.sort_by_key(|user| std::cmp::Reverse(user.1.accesses));
        let mut named: Vec<ByteMask> = Vec::new();
        for &(&thread, used) in users.iter().take(MOST_THREADS_IN_STEP) {
            let (verb, bytes) = if used.written == 0 { ("read", used.read) } else { ("write", used.written) };
            let Some(lane) = self.stretches(bytes).first().map(|bytes| self.lane(bytes)) else { continue };
            if named.contains(&bytes) {
                continue;
            }
            named.push(bytes);
            let alike =
                users.iter().filter(|other| [other.1.written, other.1.read][usize::from(used.written == 0)] == bytes);
            let (who, colour) = match alike.count() {
                ..2 => (format!("{} {verb}s", brief_name(run, thread)), palette::thread(thread)),
                count => (format!("{count} threads {verb}"), palette::TEXT),
            };
            if self.is_deep() {
                let text = format!("{who} {}", self.bytes_in_words(bytes));
                drawing.labels.push(beside(LabelStyle::Name, text, lane.end(1.0) + Vec3::X * 2.5, Vec3::X, colour));
            }
            if used.written != 0 {
                let hint = format!(
                    "{who} bytes {}\n{}: {} accesses\nMisses: {}\n\nClick to select that thread.",
                    self.bytes_in_words(bytes),
                    brief_name(run, thread),
                    grouped(used.accesses),
                    in_words(used.misses),
                );
                drawing.targets.push(Target { bounds: lane.whole(TRACK_HEIGHT), hint, action: select(run, thread) });
            }
        }
    }
}
