//! The table beside the plane: the two layers by band, and the cells that differ most.

use super::board::{self, REACH};
use super::comparison::{Comparison, Difference};
use crate::analysis::Unit;
use crate::run::text::elided;
use crate::run::time::summed;
use crate::run::{Band, Block};
use crate::views::gauge::signed;
use crate::views::names::brief_name;
use crate::views::palette::{self, Colour};
use crate::views::{Action, Drawing, Target};

const LEFT: f32 = 19.0;
/// Where the three columns of numbers end.
const COLUMNS: [f32; 3] = [48.5, 60.5, 73.5];
/// The middle of the bars, and how far they reach.
const BARS: [f32; 2] = [78.4, 3.6];
const LINE: f32 = 3.3;
const MOST_CELLS: usize = 12;
/// Smaller differences, as a share of the scale, are written quietly.
const WORTH_A_LOOK: f32 = 0.12;

struct Table<'a> {
    drawing: &'a mut Drawing,
    /// How far up the next line is.
    level: f32,
    sides: [&'a str; 2],
}

impl Table<'_> {
    fn line(&mut self, name: &str, numbers: [&str; 3], colours: [Colour; 4]) {
        board::write(self.drawing, &elided(name, 16), [LEFT, self.level], 0.0, colours[0]);
        for ((text, right), &colour) in numbers.into_iter().zip(COLUMNS).zip(&colours[1..]) {
            board::write(self.drawing, &elided(text, 10), [right, self.level], 1.0, colour);
        }
        self.level -= LINE;
    }

    fn heading(&mut self, title: &str, columns: &str) {
        board::write(self.drawing, title, [LEFT, self.level], 0.0, palette::TEXT);
        self.level -= LINE;
        self.line(columns, [self.sides[0], self.sides[1], "difference"], [palette::QUIET_TEXT; 4]);
        board::rule(self.drawing, [LEFT, REACH.x], self.level + LINE * 0.45, 1.0, palette::STRUCTURE.faded(0.35));
        self.level -= LINE * 0.2;
    }

    fn row(&mut self, (name, colour): (&str, Colour), values: [f64; 2], reach: f64, show: impl Fn(f64) -> String) {
        let difference = values[0] - values[1];
        let share = ((difference / reach) as f32).clamp(-1.0, 1.0);
        let strong = palette::diverging(share.signum());
        board::rule(self.drawing, [BARS[0], BARS[0] + BARS[1] * share], self.level, 8.0, strong);
        let ink = if share.abs() < WORTH_A_LOOK { palette::QUIET_TEXT } else { strong.towards(palette::TEXT, 0.3) };
        let numbers = [show(values[0]), show(values[1]), signed(difference, &show)];
        self.line(name, numbers.each_ref().map(String::as_str), [colour, palette::TEXT, palette::TEXT, ink]);
    }
}

/// `sides` names `layer` and what it is compared with. The scale of the metric ends at `reach`.
pub(super) fn draw(drawing: &mut Drawing, comparison: &Comparison<'_>, layer: u32, sides: [&str; 2], reach: f64) {
    let (lineup, gauge) = (comparison.lineup, comparison.gauge);
    let mut differences: Vec<_> = comparison.differences(layer).collect();
    let mean = |value: &dyn Fn(&Difference, usize) -> f64| {
        [0, 1]
            .map(|side| differences.iter().map(|each| value(each, side)).sum::<f64>() / differences.len().max(1) as f64)
    };
    let mut table = Table { drawing, level: REACH.y - LINE, sides };
    table.heading("The mean processor", "");
    let bands = Band::ALL.map(|band| (band, mean(&|each, side| comparison.time(each.cells[side], band))));
    let largest = bands.iter().map(|(_, times)| (times[0] - times[1]).abs()).fold(0.0, f64::max);
    let least = lineup.sample.length().max(1) as f64 / 1e9 * 0.05;
    for (band, times) in
        bands.into_iter().filter(|(_, times)| times[0] + times[1] > 0.0 && !lineup.run.is_counters_only())
    {
        let colour = palette::band(band).towards(palette::TEXT, 0.25);
        table.row((band.name(), colour), times, largest.max(least), summed);
    }
    if gauge.metric.unit() != Unit::Share {
        let name = gauge.metric.title();
        table.row((&name, palette::TEXT), mean(&|each, side| each.values[side]), reach, |value| gauge.show(value));
    }

    table.level -= LINE * 0.8;
    table.heading("The cells that differ most", &gauge.metric.title());
    differences.sort_by(|a, b| b.amount().abs().total_cmp(&a.amount().abs()));
    let room = ((table.level + REACH.y) / LINE) as usize + 1;
    for difference in differences.iter().take(MOST_CELLS.min(room)) {
        let (cell, processor) = (difference.cells[0], comparison.processor(difference));
        // One box around a whole slanting row would cover its neighbours, so only the name is one.
        let corners = [(LEFT, -0.4), (LEFT + 9.0, 0.4)].map(|(right, up)| board::point(right, table.level + LINE * up));
        table.drawing.targets.push(Target {
            bounds: board::around(corners),
            hint: format!("Click to select {}.", lineup.run.grid().place_name(cell)),
            action: Action::Select(Block::Ranks(vec![cell..=cell])),
        });
        let has_place = lineup.run.catalog().grid.is_meaningful() && comparison.layering.spots() > 1;
        let name =
            if has_place { comparison.layering.spot_name(difference.spot) } else { brief_name(lineup.run, processor) };
        let colour = if lineup.highlights.is_selected(processor) { palette::BEST } else { palette::TEXT };
        table.row((&name, colour), difference.values, reach, |value| gauge.show(value));
    }
}
