//! Changes to the exhibits that clicks, keys and menus ask for.

use super::{Exhibit, Scene};
use crate::run::{Block, Run};
use crate::views::{Action, Subject, View};

impl Scene {
    /// The index of an exhibit of the same kind as `view`, which is added if there is none.
    pub fn exhibit(&mut self, view: View, subject: &Subject) -> usize {
        let name = view.name();
        let index = |exhibits: &[Exhibit]| exhibits.iter().position(|exhibit| exhibit.view.name() == name);
        if index(&self.exhibits).is_none() {
            self.exhibits.push(Exhibit::fitted(view, subject));
            self.exhibits.sort_by_key(|exhibit| View::all().iter().position(|view| view.name() == exhibit.view.name()));
        }
        index(&self.exhibits).unwrap_or(0)
    }

    /// Shows `view` with its settings in place of one of its kind, and returns the index of that exhibit.
    pub fn open(&mut self, view: View, subject: &Subject) -> usize {
        let index = self.exhibit(view.clone(), subject);
        self.exhibits[index].view = Exhibit::fitted(view, subject).view;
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
        match action {
            Action::Visit(node) => self.visit(*node, subject),
            Action::Enter(address) => self.enter_room(exhibit, *address),
            Action::Choose(interval) => self.interval = *interval,
            Action::Select(block) => self.select(block, &subject.run),
            Action::Become(view) => self.exhibits.get_mut(exhibit)?.view = (**view).clone(),
            Action::Open(view) => return Some(self.open((**view).clone(), subject)),
            Action::All(actions) => {
                return actions.iter().fold(None, |opened, action| self.follow(action, exhibit, subject).or(opened));
            }
        }
        None
    }

    /// Moves the exhibit with this index on `by` some layers or lines, and returns whether it has any.
    pub fn advance_exhibit(&mut self, index: usize, by: i32, subject: &Subject) -> bool {
        let mut view = self.exhibits[index].view.clone();
        let has_moved = view.advance(by, &self.inputs(subject));
        self.exhibits[index].view = view;
        has_moved
    }
}
