//! Chiron's three views of a shared-memory program: where it misses, who takes lines from whom, and who waits.

mod landscape;
mod lines;
mod locks;
mod time_axis;

use glam::Vec3;

pub use self::landscape::MissLandscape;
pub use self::lines::CacheLines;
pub use self::locks::Locks;
pub(super) use self::locks::Memos;
use super::palette::{self, Colour};
use super::{Aabb, Action, Inputs, Label, LabelStyle, LegendEntry, Mark};
use crate::analysis::Why;
use crate::run::memory::{Memory, Misses, Order};
use crate::run::text::grouped;
use crate::run::{Block, Run};

const MOST_THREADS_IN_LEGEND: usize = 8;

fn needs_accesses(run: &Run) -> Option<&'static str> {
    run.memory().is_none().then_some("it shows cache misses, and this run is no trace of memory accesses")
}

/// Such as `7,065 false sharing, 4 cold`, the dearest first.
fn in_words(misses: Misses) -> String {
    let mut classes: Vec<_> = misses.each().filter(|class| class.1 > 0).collect();
    classes.sort_by(|a, b| misses.cost_of(b.0).total_cmp(&misses.cost_of(a.0)));
    let each: Vec<_> = classes.iter().map(|(class, count)| format!("{} {}", grouped(*count), class.name())).collect();
    if each.is_empty() { "none".to_owned() } else { each.join(", ") }
}

/// The first sentence of the chosen finding or else of the first one that `suits` the view, or else `all_clear`.
fn verdict(inputs: &Inputs<'_>, suits: fn(Why) -> bool, all_clear: &str) -> (String, Colour) {
    let findings = &inputs.subject.diagnosis.findings;
    let chosen = inputs.finding.and_then(|index| findings.get(index));
    let Some(finding) = chosen.into_iter().chain(findings).find(|finding| suits(finding.why)) else {
        return (all_clear.to_owned(), palette::HEALTHY);
    };
    let sentence = finding.text.find(". ").map_or(&*finding.text, |end| &finding.text[..=end]);
    (sentence.replace('`', ""), palette::OUTLIER_TEXT)
}

/// The line under a title: what is shown, when, and whether it is an estimate.
fn subtitle(inputs: &Inputs<'_>, what: &str) -> (String, Colour) {
    let is_estimate = |memory: &&Memory| matches!(memory.order, Order::Interleaved | Order::Synchronised);
    let caveat = inputs.subject.run.memory().filter(is_estimate).map_or("", |_| "  ·  interleaving estimated");
    (format!("{what}  ·  {}{caveat}", inputs.moment.window), palette::QUIET_TEXT)
}

/// `colour`, or a shadow of it if other threads than `thread` are selected.
fn unless_left_out(colour: Colour, thread: u32, inputs: &Inputs<'_>) -> Colour {
    let is_left_out = !inputs.selection.is_empty() && !inputs.selection.contains(&thread);
    if is_left_out { shadow(colour) } else { colour }
}

fn shadow(colour: Colour) -> Colour {
    colour.towards(palette::PLINTH, 0.72)
}

fn select(run: &Run, thread: u32) -> Action {
    let cell = run.processors()[thread as usize].cell;
    Action::Select(Block::Ranks(vec![cell..=cell]))
}

fn thread_legend(run: &Run, threads: impl ExactSizeIterator<Item = u32>) -> Vec<LegendEntry> {
    if threads.len() > MOST_THREADS_IN_LEGEND {
        return vec![LegendEntry::new(palette::thread(1), "a colour for each thread")];
    }
    threads.map(|thread| LegendEntry::new(palette::thread(thread), super::names::brief_name(run, thread))).collect()
}

/// The box between two corners.
fn between(a: Vec3, b: Vec3) -> Aabb {
    Aabb { min: a.min(b), max: a.max(b) }
}

fn filling(bounds: Aabb, colour: Colour) -> Mark {
    Mark::new(bounds.centre(), (bounds.max - bounds.min) / 2.0, colour)
}

/// Words that begin or end at `at`, and stand off from it to one side.
fn beside(style: LabelStyle, text: impl Into<String>, at: Vec3, side: Vec3, colour: Colour) -> Label {
    Label { is_flush: true, colour, ..Label::new(style, text, at, side) }
}

/// Moves `skip` on `by` some pages of `page` among `count` things.
fn turn_page(skip: &mut usize, by: i32, page: usize, count: usize) -> bool {
    let last = count.saturating_sub(1) / page * page;
    *skip = (*skip).min(last).saturating_add_signed(by as isize * page as isize).min(last);
    last > 0
}

/// Offers one of `names` or `all`, and returns whether the choice changed.
fn offer_choice(
    controls: &mut dyn super::Controls,
    [title, all]: [&str; 2],
    names: &[&str],
    chosen: &mut Option<String>,
) -> bool {
    let names = &names[..names.len().min(200)];
    let options: Vec<_> = [all].iter().chain(names).map(|name| crate::run::text::elided(name, 32)).collect();
    let index = names.iter().position(|name| Some(*name) == chosen.as_deref()).map_or(0, |index| index + 1);
    let choice = controls.choose(title, &options, index);
    choice.map(|index| *chosen = index.checked_sub(1).map(|index| names[index].to_owned())).is_some()
}
