//! What is said of a forest of differences.

use super::deltas::{Deltas, Subtraction};
use super::signed::SignedColumns;
use crate::analysis::{Changed, LEAST_CHANGE, Place, run_letter};
use crate::run::time::rounded;
use crate::views::palette::{self, Colour};
use crate::views::subject::extremes;
use crate::views::{Inputs, LegendEntry};

pub(super) fn text_colour(delta: f64) -> Colour {
    if delta > 0.0 { palette::OUTLIER_TEXT } else { palette::POINT }
}

pub(super) fn describe(
    inputs: &Inputs<'_>,
    &Subtraction { first, other, run, alignment, .. }: &Subtraction<'_>,
) -> String {
    let ([a, b], letter) = ([0, run].map(|run| first.company.name(run)), run_letter(run));
    let time = if first.run.catalog().has_timeline {
        let aligned = (inputs.moment.window != first.run.whole()).then(|| format!(", aligned {}", alignment.title()));
        let window = first.moment_in(run, inputs.moment, alignment).window;
        format!(" of A against {window} of {letter}{}", aligned.unwrap_or_default())
    } else {
        format!(", {} against {}", rounded(first.run.whole().to), rounded(other.subject.run.whole().to))
    };
    format!("{letter} ({b}) minus A ({a})  ·  {}{time}", inputs.scope())
}

pub(super) fn sentences(changed: &Changed, deltas: &Deltas, subtraction: &Subtraction<'_>) -> Vec<(String, Colour)> {
    let range = |values: &[f64]| {
        let (low, high) = extremes(values);
        let ends = [low, high].map(|end| subtraction.show(end));
        (if ends[0] == ends[1] { ends[0].clone() } else { ends.join(" to ") }, low.midpoint(high))
    };
    let tell = |(place, _): (&Place, bool)| {
        let (range, middle) = range(&place.processors.iter().map(|&p| deltas.values[p as usize]).collect::<Vec<_>>());
        (format!("Changed most: {}, by {range}.", place.name), text_colour(middle))
    };
    let mut lines: Vec<_> = changed.groups().map(tell).collect();
    if lines.is_empty() {
        let (range, middle) = range(&deltas.values);
        let colour = if middle.abs() > deltas.whole * LEAST_CHANGE { text_colour(middle) } else { palette::QUIET_TEXT };
        lines.push((format!("Processors change by {range}, and none stands out."), colour));
    }
    lines
}

pub(super) fn legend(columns: &SignedColumns, subtraction: &Subtraction<'_>) -> Vec<LegendEntry> {
    let steps = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| share * columns.reach());
    let steps = steps.map(|step| LegendEntry::new(columns.colour(step), subtraction.show(step)));
    let name = format!("{} in {} minus A:", subtraction.metric.title(), run_letter(subtraction.run));
    [LegendEntry::note(name)].into_iter().chain(steps).collect()
}
