//! The information mural: a long wall or list on one surface, in rows like text, under a fisheye lens.

mod intervals;
mod items;
mod lens;
mod painter;
mod processors;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use self::intervals::Intervals;
use self::items::Items;
use self::lens::{Lens, Strip};
use self::painter::{Painter, patch};
use self::processors::Processors;
use super::intervals::board::{self, Board, Patch};
use super::{Aabb, Action, Controls, Drawing, Inputs, LegendEntry, Look, Subject, Topic, View, ViewKind};
use crate::analysis::Metric;
use crate::run::text::grouped;
use crate::run::{Result, Run};

/// The room for the axes, on the left and at the top.
const MARGIN: Vec2 = Vec2::new(8.0, 2.6);
const ROW_LENS: Lens = Lens { holds: 5, full: 6.0, largest: 20.0, least: 1.0 };

/// What a mural has a diagram for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tiles {
    /// Each processor.
    #[default]
    Processors,
    /// Each interval.
    Intervals,
}

/// What is shown, and where the lens is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mural {
    /// What has a diagram.
    pub of: Tiles,
    /// The place of the diagram under the lens. Without it, the lens is on what is selected, chosen or blamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<usize>,
}

impl Mural {
    fn items<'a>(&self, inputs: &Inputs<'a>) -> Result<Box<dyn Items + 'a>> {
        Ok(match self.of {
            Tiles::Processors => Box::new(Processors::of(inputs)?),
            Tiles::Intervals => Box::new(Intervals::of(inputs)?),
        })
    }

    /// The names of intervals need wider cards.
    fn column_lens(&self) -> Lens {
        match self.of {
            Tiles::Processors => Lens { holds: 5, full: 13.5, largest: 53.0, least: 1.9 },
            Tiles::Intervals => Lens { holds: 3, full: 26.0, largest: 53.0, least: 1.9 },
        }
    }

    /// How many items make a row, and which is under the lens.
    fn layout(&self, items: &dyn Items) -> (usize, usize) {
        let (count, room) = (items.count().max(1), board::FULL - MARGIN);
        let shape = (room.x / self.column_lens().full) / (room.y / ROW_LENS.full);
        let per_row = items.per_row((count as f32 * shape).sqrt().ceil() as usize).clamp(1, count);
        (per_row, self.focus.unwrap_or_else(|| items.focus()).min(count - 1))
    }
}

fn shifted(mut strips: Vec<Strip>, by: f32) -> Vec<Strip> {
    for strip in &mut strips {
        strip.from += by;
    }
    strips
}

/// The rectangle of the enlarged strips, unless all are.
fn lens_patch(columns: &[Strip], rows: &[Strip]) -> Option<Patch> {
    let span = |strips: &[Strip]| {
        let enlarged = || strips.iter().filter(|strip| strip.is_enlarged);
        Some((enlarged().next()?.from, enlarged().map(|strip| strip.size).sum()))
    };
    let ((x, width), (y, height)) = (span(columns)?, span(rows)?);
    columns.iter().chain(rows).any(|strip| !strip.is_enlarged).then(|| Patch::new(x, y, width, height))
}

impl ViewKind for Mural {
    fn name(&self) -> &'static str {
        "mural"
    }

    fn about(&self) -> &'static str {
        "The diagrams of all processors or all intervals on one surface, with a lens that enlarges some to be read"
    }

    fn topic(&self) -> Topic {
        Topic::Metrics
    }

    fn misfit(&self, run: &Run, _: &[Metric]) -> Option<&'static str> {
        run.is_counters_only().then_some("it shows how time was spent, and this run has only counters")
    }

    fn look(&self) -> Option<Look> {
        Some(board::LOOK)
    }

    fn bounds(&self, _: &Run) -> Aabb {
        Board::bounds(board::FULL)
    }

    fn is_read_from_above(&self, _: &Run) -> bool {
        false
    }

    fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing> {
        let (items, room) = (self.items(inputs)?, board::FULL - MARGIN);
        let ((per_row, focus), count) = (self.layout(&*items), items.count());
        let columns = shifted(self.column_lens().spread(per_row, focus % per_row, room.x), MARGIN.x);
        let rows = shifted(ROW_LENS.spread(count.div_ceil(per_row), focus / per_row, room.y), MARGIN.y);
        let (mut painter, mut most_merged) =
            (Painter { board: Board::new(board::FULL), items: &*items, lit: Vec::new() }, 1);
        for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
            let members =
                row.items.clone().flat_map(|row| column.items.clone().map(move |column| row * per_row + column));
            let claims =
                members.filter(|&item| item < count).map(|item| (items.light(item).is_some(), items.claim(item), item));
            let Some((.., item)) = claims.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) else { continue };
            most_merged = most_merged.max(row.items.len() * column.items.len());
            if row.is_enlarged && column.is_enlarged {
                painter.draw_card(item, patch(column, row));
            } else {
                painter.draw_tile(item, patch(column, row));
                let moved = Action::Become(Box::new(View::Mural(Self { focus: Some(item), ..*self })));
                painter.board.target(patch(column, row), format!("Move the lens to {}", items.title(item)), moved);
            }
        }
        painter.finish(lens_patch(&columns, &rows));
        painter.draw_axes(&columns, &rows, per_row);
        let mut drawing = painter.board.drawing;
        drawing.caption = items.caption(inputs)?;
        let merged = format!("a small tile is the most extreme of up to {}", grouped(most_merged as u64));
        drawing.caption.legend.extend((most_merged > 1).then(|| LegendEntry::note(merged)));
        Ok(drawing)
    }

    /// Moves the lens by rows.
    fn advance(&mut self, by: i32, inputs: &Inputs<'_>) -> bool {
        // The layout does not follow the window, so that need not be measured.
        let over_range = Inputs { moment: inputs.moment.totals_of(inputs.moment.range), ..*inputs };
        let Ok(items) = self.items(&over_range) else { return false };
        let (per_row, focus) = self.layout(&*items);
        let row = (focus / per_row).saturating_add_signed(by as isize).min(items.count().saturating_sub(1) / per_row);
        self.focus = Some(row * per_row + focus % per_row);
        true
    }

    fn scrolls(&self) -> bool {
        true
    }

    fn offer(&mut self, _: &Subject, controls: &mut dyn Controls) {
        if let Some(index) = controls.choose("Of", &["processors", "intervals"].map(str::to_owned), self.of as usize) {
            *self = Self { of: [Tiles::Processors, Tiles::Intervals][index], focus: None };
        }
        if self.focus.is_some() && controls.press("Lens back on what is marked") {
            self.focus = None;
        }
    }
}
