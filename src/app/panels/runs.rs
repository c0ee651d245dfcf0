//! Several runs: a line along the top that says what changed, and the numbers of a processor in each.

use bevy_egui::egui::{self, Align, Button, Layout, RichText, Ui};

use super::widgets::{self, command_button};
use super::{Desk, theme, top_bar};
use crate::analysis::Alignment;
use crate::app::Shown;
use crate::app::shortcuts::Command;
use crate::scene::Scene;
use crate::views::{Difference, Forest, Inputs, Scaling, Subject, View};

pub(super) fn show_line(ui: &mut Ui, desk: &mut Desk, shown: &mut Shown) {
    let frame = theme::bar_frame();
    egui::Panel::top("runs").frame(frame).show(ui, |ui| {
        ui.horizontal(|ui| {
            ways_to_compare(ui, desk, shown);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let swap = if shown.scene.others.len() == 1 { "Swap" } else { "Make B first" };
                command_button(ui, &mut desk.commands, Command::RotateRuns, Button::new(swap));
                if shown.subject.members().all(|member| member.run.catalog().has_timeline) {
                    alignment(ui, shown);
                }
                // A damaged chunk is reported by the exhibits, which read the same ones.
                let verdict = shown.scene.what_changed(&shown.subject).ok().flatten().unwrap_or_default();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(verdict.replace('`', "")).truncate());
                });
            });
        });
    });
}

fn ways_to_compare(ui: &mut Ui, desk: &mut Desk, shown: &mut Shown) {
    for (name, view) in [
        ("Side by side", View::Forest(Forest::default())),
        ("Difference", View::Difference(Difference::default())),
        ("Scaling", View::Scaling(Scaling::default())),
    ] {
        let misfit = view.misfit_among(&shown.subject);
        let is_shown = shown.scene.exhibits.iter().any(|exhibit| exhibit.view.name() == view.name());
        let button = ui.add_enabled(misfit.is_none(), Button::new(name).selected(is_shown));
        if button.on_disabled_hover_text(misfit.unwrap_or_default()).clicked() {
            top_bar::switch(view, true, true, shown, desk);
        }
    }
}

fn alignment(ui: &mut Ui, Shown { scene, subject, .. }: &mut Shown) {
    let chosen = scene.alignment(subject);
    let menu = egui::ComboBox::from_id_salt("alignment").selected_text(format!("Clocks {}", chosen.title()));
    menu.show_ui(ui, |ui| {
        for alignment in Alignment::ALL {
            let is_possible = alignment != Alignment::Iteration || subject.company.has_iterations();
            let button = ui.add_enabled(is_possible, Button::selectable(alignment == chosen, alignment.title()));
            if button.on_disabled_hover_text("Not every run has iterations").clicked() {
                scene.clock.align = Some(alignment);
            }
        }
    });
}

/// The exact numbers of a `processor` of the run with this index.
fn facts(ui: &mut Ui, scene: &Scene, first: &Subject, run: usize, processor: u32) {
    let own = scene.inputs(first);
    let (subject, moment) = (first.member(run), first.moment_in(run, own.moment, scene.alignment(first)));
    if let Some(title) = first.company.title(run) {
        ui.label(RichText::new(title).color(theme::ACCENT));
    }
    widgets::facts(ui, &subject.run, processor, moment);
    ui.small(Inputs { subject, moment, ..own }.scope());
}

/// The exact numbers of the first run's `processor` in every run that has it.
pub(super) fn facts_in_each(ui: &mut Ui, scene: &Scene, first: &Subject, processor: u32) {
    for run in 0..=scene.others.len() {
        if let Some(own) = first.company.processor_in(run, processor) {
            facts(ui, scene, first, run, own);
            ui.add_space(4.0);
        }
    }
}

/// The exact numbers of a `processor` that is pointed at in the exhibit with this index.
pub(super) fn hover(ui: &mut Ui, Shown { scene, subject, .. }: &Shown, exhibit: usize, processor: u32) {
    match scene.exhibits.get(exhibit) {
        Some(exhibit) if exhibit.view.spans_runs() => facts_in_each(ui, scene, subject, processor),
        Some(exhibit) => facts(ui, scene, subject, exhibit.run_index(), processor),
        None => {}
    }
}
