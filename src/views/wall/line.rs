//! Chooses the lines of the grid that stand as walls.

use std::cmp::Reverse;
use std::ops::Range;

use super::Wall;
use super::plan::Plan;
use crate::run::Run;
use crate::views::{Axis, Controls, Subject, lineup, palette};

/// A run of so few processors opens whole, as a line of it would be too little to compare.
const FEW: usize = 16;

/// The spans of the line through `cell` that runs `along` an axis.
fn line_through(cell: u32, along: usize, run: &Run) -> Vec<Range<u32>> {
    let span = |(axis, at)| if axis == along { 0..run.grid().sizes()[axis] } else { at..at + 1 };
    run.grid().coordinates(cell).enumerate().map(span).collect()
}

/// The cell of the first suspect, and the axis along which most of its line is healthy.
fn telling_line(subject: &Subject) -> (u32, usize) {
    let (run, suspect) = (&subject.run, lineup::suspect(subject));
    let cell_of = |processor: u32| run.processors()[processor as usize].cell;
    let cell = cell_of(suspect.unwrap_or(0));
    let guilty = subject.diagnosis.findings.iter().map(|finding| &finding.place.processors).find(|all| !all.is_empty());
    let healthy = |&axis: &usize| {
        let line = lineup::block_of(&line_through(cell, axis, run), run.grid());
        let is_on_line = |&&other: &&u32| line.as_ref().is_none_or(|line| line.contains(cell_of(other), run.grid()));
        let size = run.grid().sizes()[axis] as usize;
        (size.saturating_sub(guilty.into_iter().flatten().filter(is_on_line).count()), size, Reverse(axis))
    };
    (cell, (0..run.grid().sizes().len()).max_by_key(healthy).unwrap_or(0))
}

impl Wall {
    pub(super) fn take_telling_line(&mut self, subject: &Subject) {
        let (run, (cell, along)) = (&subject.run, telling_line(subject));
        let line = lineup::block_of(&line_through(cell, along, run), run.grid());
        (self.block, self.along) = (line.filter(|_| run.processors().len() > FEW), Some(Axis::ALL[along]));
    }

    pub(super) fn offer_line(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let (grid, plan) = (subject.run.grid(), Plan::new(self, &subject.run));
        let Some(along) = plan.along.filter(|_| grid.sizes().len() > 1) else { return };
        let names: Vec<_> = (0..grid.sizes().len()).map(|axis| grid.axis_name(axis)).collect();
        let (mut spans, mut along_now) = (plan.spans.clone(), along);
        if let Some(new) = controls.choose("Along", &names, along) {
            along_now = new;
            // A single line turns about the suspect, and a plane or block keeps its processors.
            if plan.lines == 1 {
                let at = grid.coordinate(telling_line(subject).0, along);
                (spans[along], spans[new]) = (at..at + 1, 0..grid.sizes()[new]);
            }
        }
        for (axis, name) in names.iter().enumerate().filter(|&(axis, _)| axis != along && grid.sizes()[axis] > 1) {
            let (size, first) = (grid.sizes()[axis], plan.spans[axis].start);
            let is_whole = plan.spans[axis].len() == size as usize;
            if controls.switch(&format!("a wall for each {name}"), palette::CLEAR, is_whole) {
                let at = grid.coordinate(telling_line(subject).0, axis);
                spans[axis] = if is_whole { at..at + 1 } else { 0..size };
            } else if plan.spans[axis].len() == 1
                && let Some(at) = controls.slide(name, first.into(), 0.0..=f64::from(size - 1), 1.0)
            {
                spans[axis] = at as u32..at as u32 + 1;
            }
        }
        if (&spans, along_now) != (&plan.spans, along) {
            (self.block, self.along) = (lineup::block_of(&spans, grid), Some(Axis::ALL[along_now]));
        }
    }
}
