//! Scenes of several runs: their names, the exhibits that they open with, and twins of an exhibit on each.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Exhibit, Scene, Source};
use crate::analysis::{Alignment, MOST_RUNS, Metric};
use crate::prepare::{Error, Options};
use crate::run::text::elided;
use crate::run::{self, Progress, Result};
use crate::views::{Subject, Topic, View};

/// What fits a title over one of two exhibits, and over one of many.
const LONGEST_NAMES: [usize; 2] = [32, 16];

impl Source {
    /// Its names from the innermost outwards: of the file without its endings, and then of the folders that it is in.
    fn names(&self) -> Vec<String> {
        match self {
            Self::Trace { path, .. } => {
                let mut names: Vec<_> = path.iter().rev().map(|name| name.to_string_lossy().into_owned()).collect();
                let is_ending = |ending: &str| ending.starts_with(|first: char| first.is_ascii_alphabetic());
                let file = names.first().cloned().unwrap_or_default();
                let end = file.match_indices('.').map(|dot| dot.0).find(|&dot| dot > 0 && is_ending(&file[dot + 1..]));
                names.insert(0, file[..end.unwrap_or(file.len())].to_owned());
                names
            }
            Self::Simulation(simulation) => {
                let fault = simulation.slow.as_ref().map(|slow| format!(", slow {slow}"));
                vec![format!("{} {:#}{}", simulation.pattern, simulation.grid, fault.unwrap_or_default())]
            }
        }
    }
}

/// `names` cut to `most` letters. Words that all begin with go first, as they tell none apart.
fn fitted(names: &[&str], most: usize) -> Vec<String> {
    let is_shared = |word: &&str| names.iter().all(|name| name.starts_with(word) && name.len() > word.len());
    let shared = names[0].match_indices(['-', '_', ' ', '.']).map(|(end, _)| &names[0][..=end]).rfind(is_shared);
    let dropped = shared.filter(|_| names.iter().any(|name| name.chars().count() > most));
    names
        .iter()
        .map(|name| elided(&dropped.map_or((*name).to_owned(), |start| name.replacen(start, "…", 1)), most))
        .collect()
}

/// Whether the settings of a view of one run suit the other.
fn are_alike(a: &Subject, b: &Subject) -> bool {
    let named = |subject: &Subject| -> Vec<_> {
        let is_named = |metric: &&Metric| matches!(metric, Metric::Counter(_) | Metric::Measure(_));
        subject.metrics.iter().filter(is_named).cloned().collect()
    };
    (a.run.grid(), a.run.processors().len()) == (b.run.grid(), b.run.processors().len()) && named(a) == named(b)
}

impl Scene {
    /// Where each of its runs comes from.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.source].into_iter().chain(&self.others)
    }

    /// Whether loading it would give the same as loading `other`.
    pub fn has_the_runs_of(&self, other: &Self) -> bool {
        self.sources().eq(other.sources()) && self.source_folders == other.source_folders
    }

    /// Adds the run at `path`, or the first of a scene there, to those that are compared.
    pub fn compare_with(&mut self, path: &Path, options: Options) -> Result<(), Error> {
        self.others.push(Self::at(path, options)?.source);
        (self.exhibits, self.camera) = (Vec::new(), None);
        self.check_runs().map_err(Error::at(path))
    }

    /// The opening scene for the same runs, with the second as the first and the first as the last.
    pub fn rotated(&self) -> Self {
        let mut others: Vec<_> = self.sources().cloned().collect();
        others.rotate_left(1);
        let source = others.remove(0);
        Self { others, ..Self::of(source) }
    }

    pub(super) fn check_runs(&self) -> Result<()> {
        if self.others.len() >= MOST_RUNS {
            return Err(run::Error::TooLarge { what: "runs", limit: MOST_RUNS });
        }
        match self.exhibits.iter().map(Exhibit::run_index).find(|&run| run > self.others.len()) {
            Some(run) => Err(run::Error::Invalid(format!(
                "an exhibit shows run {run}, but the scene's runs count from 0 to {}",
                self.others.len()
            ))),
            None => Ok(()),
        }
    }

    /// A short name for each run: the innermost one that tells most of them apart.
    pub(super) fn run_names(&self) -> Vec<String> {
        let all: Vec<_> = self.sources().map(Source::names).collect();
        let at = |depth: usize| all.iter().map(move |names| names.get(depth).unwrap_or(&names[0]));
        let depths = (0..all.iter().map(Vec::len).max().unwrap_or(1)).rev();
        let best = depths.max_by_key(|&depth| at(depth).collect::<BTreeSet<_>>().len()).unwrap_or(0);
        fitted(&at(best).map(String::as_str).collect::<Vec<_>>(), LONGEST_NAMES[usize::from(all.len() > 2)])
    }

    /// Opens the further runs, and gives them to the `first`.
    pub(super) fn load_others(&self, first: &mut Subject, progress: &Progress) -> Result<(), Error> {
        if self.others.is_empty() {
            return Ok(());
        }
        let load = |source: &Source| self.survey(source.open(progress)?.into(), source, None, progress);
        let others = self.others.iter().map(load).collect::<Result<_, _>>()?;
        first.join(others, self.run_names()).map_err(Error::at(self.title().as_ref()))
    }

    /// The views that a scene opens with. Of several runs it is one, as there is an exhibit of it for each.
    pub(super) fn opening_views(first: &Subject) -> Vec<View> {
        let mut views = View::all();
        views.retain(|view| view.misfit_among(first).is_none() && view.opens(first));
        views.retain(|view| first.run.memory().is_none() || view.topic() == Topic::Memory);
        if !first.company.others.is_empty() {
            views.sort_by_key(|view| !view.spans_runs());
            views.truncate(1);
        }
        views
    }

    /// Adds `exhibit`, fitted to its run, and returns its index. If it names neither a run nor a place, it gets a twin
    /// on each further run.
    pub fn add(&mut self, exhibit: &Exhibit, first: &Subject) -> usize {
        let is_free = exhibit.run.is_none() && exhibit.at.is_none() && !exhibit.view.spans_runs();
        let fits = |(_, member): &(usize, &Subject)| exhibit.view.misfit_among(member).is_none();
        let further = first.members().enumerate().skip(1).filter(|_| is_free).filter(fits);
        let runs: Vec<_> = [exhibit.run_index()].into_iter().chain(further.map(|(run, _)| run)).collect();
        for &run in &runs {
            // Twins look the same, in the way that suits the run with most to show.
            let alike = runs.iter().map(|&each| first.member(each)).filter(|each| are_alike(each, first.member(run)));
            let mut view = exhibit.view.clone();
            view.fit(Subject::most_troubled(alike).unwrap_or(first));
            self.exhibits.push(Exhibit { view, run: exhibit.run.or((runs.len() > 1).then_some(run)), ..*exhibit });
        }
        self.exhibits.len() - runs.len()
    }

    /// Gives the exhibit with this index other settings, and its twins too where they suit.
    pub fn set_view(&mut self, index: usize, view: View, first: &Subject) {
        let before = self.exhibits[index].clone();
        if view == before.view {
            return;
        }
        let is_entered = view.look().is_some_and(|look| look.part.is_some());
        for twin in self.exhibits.iter_mut().filter(|each| each.is_twin_of(&before) && !is_entered) {
            if twin.view == before.view && are_alike(twin.subject(first), before.subject(first)) {
                twin.view = view.clone();
            }
        }
        self.exhibits[index].view = view;
    }

    /// How the clocks of the further runs follow that of the `first`.
    pub fn alignment(&self, first: &Subject) -> Alignment {
        self.clock.align.unwrap_or_else(|| first.company.best_alignment())
    }

    /// One sentence on how its runs differ, if there are several.
    pub fn what_changed(&self, first: &Subject) -> Result<Option<String>> {
        first.what_changed(self.exhibits.iter().any(|each| matches!(&each.view, View::Scaling(view) if view.weak)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_what_tells_them_apart() {
        assert_eq!(fitted(&["запуск-на-4-узлах", "запуск-на-16-узлах"], 12), ["…4-узлах", "…16-узлах"]);
        assert_eq!(fitted(&["run-4", "run-16"], 12), ["run-4", "run-16"]);
    }
}
