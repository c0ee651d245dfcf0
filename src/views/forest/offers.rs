//! The forest's settings in the inspector.

use super::cut::Cut;
use super::{Forest, Layers, Layout, listed, owners};
use crate::analysis::{Distribution, Metric};
use crate::run::Run;
use crate::views::lineup::offer_block;
use crate::views::palette::{self, CLEAR};
use crate::views::{Axis, Components, Controls, Subject};

/// A menu of more layers would take long to make and to scroll through.
const MOST_LISTED_LAYERS: u32 = 256;

impl Forest {
    pub(super) fn offer_all(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let run = &subject.run;
        self.offer_cut(run, controls);
        self.offer_layers(run, controls);
        self.offer_columns(subject, controls);
        if run.catalog().messages.count > 0 {
            self.partners ^= controls.switch("partners of the selected", palette::PARTNER, self.partners);
            self.messages ^= controls.switch("messages in flight, in play", palette::MESSAGE, self.messages);
        }
        if run.catalog().grid.is_meaningful() {
            self.offer_array(run, controls);
        }
    }

    fn offer_cut(&mut self, run: &Run, controls: &mut dyn Controls) {
        let (grid, before) = (run.grid(), self.clone());
        let layouts = ["the grid", "hosts × ranks"].map(String::from);
        if let Some(new) = run.machine().and_then(|_| controls.choose("Stands on", &layouts, self.layout as usize)) {
            self.layout = [Layout::Grid, Layout::Machine][new];
        }
        let cut = Cut::new(self, run);
        if let Some(plane) = cut.plane.filter(|_| cut.machine.is_none()) {
            let names = grid.axis_names();
            for (way, title) in ["Across", "Deep"].into_iter().enumerate() {
                if let Some(new) = controls.choose(title, &names, plane[way]) {
                    let mut plane = plane.map(|axis| if axis == new { plane[way] } else { axis });
                    plane[way] = new;
                    [self.across, self.deep] = plane.map(|axis| Some(Axis::ALL[axis]));
                }
            }
            if names.len() > 2
                && let Some(new) = controls.choose("Cut along", &names, self.layer_axis(grid))
            {
                (self.layers_along, self.across, self.deep) = (Some(Axis::ALL[new]), None, None);
            }
        }
        offer_block(&mut self.block, grid, controls);
        if *self != before {
            self.forget_layers();
        }
    }

    fn offer_layers(&mut self, run: &Run, controls: &mut dyn Controls) {
        let cut = Cut::new(self, run);
        if cut.layers == 1 {
            return;
        }
        let arrangements = ["side by side", "pulled apart", "stacked"].map(String::from);
        if let Some(new) = controls.choose("Layers", &arrangements, self.layers as usize) {
            self.layers = [Layers::SideBySide, Layers::PulledApart, Layers::Stacked][new];
        }
        // All layers come before the first.
        let chosen = self.layer.filter(|&layer| layer < cut.layers).map_or(0, |layer| layer + 1);
        let new = if cut.layers <= MOST_LISTED_LAYERS {
            let names = (0..cut.layers).map(|layer| cut.layer_name(layer));
            let names: Vec<_> = ["all".to_owned()].into_iter().chain(names).collect();
            controls.choose("Layer", &names, chosen as usize).map(|new| new as u32)
        } else {
            controls.slide("Layer", chosen.into(), 0.0..=cut.layers.into(), 1.0).map(|new| new as u32)
        };
        self.layer = new.unwrap_or(chosen).checked_sub(1);
        for layer in self.picked_layers(cut.layers) {
            if controls.switch(&format!("pin {}", cut.layer_name(layer)), CLEAR, self.pinned.contains(&layer)) {
                self.flip_pin(layer);
            }
        }
        if !self.picked_layers(cut.layers).is_empty() {
            self.isolate ^= controls.switch("isolate", CLEAR, self.isolate);
        }
        if controls.switch("profile of the layers", CLEAR, self.shows_profile()) {
            self.profile = Some(!self.shows_profile());
        }
    }

    fn offer_columns(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let bands = (!subject.run.is_counters_only()).then_some(None);
        let heights: Vec<_> = bands.into_iter().chain(subject.metrics.iter().map(Some)).collect();
        let titles: Vec<_> = heights.iter().map(|metric| metric.map_or("bands".to_owned(), Metric::title)).collect();
        let shown = heights.iter().position(|&metric| metric == self.metric(subject));
        if let Some(new) = controls.choose("Columns", &titles, shown.unwrap_or(0)) {
            self.metric = heights[new].cloned();
        }
        if subject.diagnosis.critical_path.is_some() {
            self.critical_path ^= controls.switch("critical path", palette::PATH, self.critical_path);
        }
        if self.metric(subject).is_none() {
            let mut components = self.components();
            components.offer(subject, controls);
            Components { detail: self.detail, hidden: self.hidden, hidden_operations: self.hidden_operations } =
                components;
        }
    }

    fn offer_array(&mut self, run: &Run, controls: &mut dyn Controls) {
        let typed = self.array.as_ref().map(Distribution::to_string).unwrap_or_default();
        controls.type_in("Array", &typed, "900x80:block,cyclic(4)", &mut |text| {
            let array = filled(text).map(str::parse::<Distribution>).transpose()?;
            array.iter().try_for_each(|array| owners::deals(array, run).map(drop))?;
            if array.as_ref().is_none_or(|array| array.check_has(&self.element).is_err()) {
                self.element.clear();
            }
            self.array = array;
            Ok(())
        });
        let Some(array) = &self.array else { return };
        controls.type_in("Element", &listed(&self.element, ","), "indexes from 0: 517,33", &mut |text| {
            let indexes = text.split([',', ';', ' ', '[', ']', '(', ')']).filter(|index| !index.is_empty());
            let element: Vec<_> =
                indexes.map(str::parse).collect::<Result<_, _>>().map_err(|_| "write indexes from 0, as in 517,33")?;
            if !element.is_empty() {
                array.check_has(&element)?;
            }
            self.element = element;
            Ok(())
        });
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
