//! The marks of a live run, such as the turns of its knobs, across a sheet of time.

use glam::{Vec2, Vec3};

use super::board::{self, BOTTOM, TOP, TimeAxis};
use crate::run::text::elided;
use crate::run::{Result, Run};
use crate::views::{Drawing, Label, LabelStyle, palette};

pub fn draw(drawing: &mut Drawing, run: &Run, axis: TimeAxis) -> Result<()> {
    for mark in run.events(None, axis.0)?.filter(|_| run.catalog().is_sliced) {
        let x = axis.x(mark.time);
        for (width, colour) in [(4.5, palette::PAPER), (2.0, palette::TEXT)] {
            board::stroke(drawing, [BOTTOM, TOP + 1.4].map(|y| Vec2::new(x, y)), width, colour);
        }
        let (text, at) = (elided(&run.catalog().regions[mark.name as usize], 40), Vec3::new(x, TOP + 1.4, 0.0));
        drawing.labels.push(Label { colour: palette::BEST, ..Label::new(LabelStyle::Name, text, at, Vec3::Y) });
    }
    Ok(())
}
