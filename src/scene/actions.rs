//! Changes to the exhibits that clicks, keys and menus ask for.

use glam::Vec2;

use super::{Exhibit, Scene};
use crate::run::{Block, Nanos, Run, TimeRange};
use crate::views::{Action, Gesture, Subject, Target, View};

impl Scene {
    /// The index of an exhibit of the same kind as `view`, which is added if there is none.
    pub fn exhibit(&mut self, view: View, subject: &Subject) -> usize {
        let name = view.name();
        let index = |exhibits: &[Exhibit]| exhibits.iter().position(|exhibit| exhibit.view.name() == name);
        if index(&self.exhibits).is_none() {
            self.add(&Exhibit::new(view), subject);
            self.exhibits.sort_by_key(|exhibit| View::all().iter().position(|view| view.name() == exhibit.view.name()));
        }
        index(&self.exhibits).unwrap_or(0)
    }

    /// Shows `view` with its settings in place of one of its kind, and returns the index of that exhibit.
    pub fn open(&mut self, view: View, subject: &Subject) -> usize {
        let index = self.exhibit(view.clone(), subject);
        self.set_view(index, Exhibit::fitted(view, subject).view, subject);
        index
    }

    /// Selects the processors of `block`, which must lie inside the grid.
    pub fn select(&mut self, block: &Block, run: &Run) {
        let is_inside = |&processor: &u32| block.contains(run.processors()[processor as usize].cell, run.grid());
        (self.selection, self.finding) = (run.processor_ids().filter(is_inside).collect(), None);
    }

    /// The cells of the selection, if there is one.
    pub fn selected_block(&self, run: &Run) -> Option<Block> {
        let mut cells: Vec<_> =
            self.selection.iter().map(|&processor| run.processors()[processor as usize].cell).collect();
        cells.dedup();
        let runs = cells.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]);
        let figure = Block::exactly(&cells, run.grid()).filter(|_| run.catalog().grid.is_meaningful());
        figure.or_else(|| (!cells.is_empty()).then(|| Block::Ranks(runs.collect())))
    }

    /// Does what a target of the exhibit with this index asks for. Returns the index of an exhibit that it has opened.
    pub fn follow(&mut self, action: &Action, exhibit: usize, subject: &Subject) -> Option<usize> {
        let run = self.exhibits.get(exhibit)?.run_index();
        match action {
            // Only the findings of the first run can be chosen.
            Action::Visit(node) if run > 0 || *node >= subject.diagnosis.search.len() => {}
            Action::Visit(node) => self.visit(*node, subject),
            Action::Enter(address) => self.enter_room(exhibit, *address),
            Action::Choose(interval) => {
                self.interval = interval.and_then(|own| subject.company.interval_from(run, own));
            }
            Action::Select(block) => {
                self.select(block, &subject.member(run).run);
                self.selection =
                    self.selection.iter().filter_map(|&own| subject.company.processor_from(run, own)).collect();
            }
            Action::Become(view) => self.set_view(exhibit, (**view).clone(), subject),
            Action::Open(view) => {
                let opened = self.open((**view).clone(), subject);
                let is_own = |each: &Exhibit| each.view.name() == view.name() && each.run_index() == run;
                return self.exhibits.iter().position(is_own).or(Some(opened));
            }
            Action::All(actions) => {
                return actions.iter().fold(None, |opened, action| self.follow(action, exhibit, subject).or(opened));
            }
        }
        None
    }

    /// Moves the exhibit with this index on `by` some layers or lines, and returns whether it has any.
    pub fn advance_exhibit(&mut self, index: usize, by: i32, subject: &Subject) -> bool {
        let mut view = self.exhibits[index].view.clone();
        let has_moved = view.advance(by, &self.showing(&self.exhibits[index], subject).inputs(subject));
        self.set_view(index, view, subject);
        has_moved || self.steer(index, Gesture::Step(by), subject)
    }

    /// Passes `gesture` to the exhibit with this index, and returns whether it has followed it.
    pub fn steer(&mut self, index: usize, gesture: Gesture, subject: &Subject) -> bool {
        let showing = self.showing(&self.exhibits[index], subject);
        let (mut view, inputs) = (showing.view.clone(), showing.inputs(subject));
        // A damaged chunk is reported by the exhibit, which reads the same ones.
        let Ok(Some(wanted)) = view.steer(gesture, &inputs) else { return false };
        // The clock is that of the first run, and a further one has its own times.
        let (own, first) = (inputs.moment.range, showing.moment.range);
        let ratio = first.length() as f64 / own.length().max(1) as f64;
        let moved = |end: Nanos, by: Nanos| end.saturating_add((by as f64 * ratio).round() as Nanos);
        let range = TimeRange::new(moved(first.from, wanted.from - own.from), moved(first.to, wanted.to - own.to));
        if range != first && subject.run.whole().clip(range).length() > 0 {
            self.clock.set_range(subject.run.whole().clip(range), &subject.run);
        }
        self.set_view(index, view, subject);
        true
    }

    /// What is at a `point` on the front of the exhibit with this index.
    pub fn probe(&self, index: usize, point: Vec2, subject: &Subject) -> Option<Target> {
        let showing = self.showing(&self.exhibits[index], subject);
        showing.view.probe(point, &showing.inputs(subject)).ok()?
    }
}
