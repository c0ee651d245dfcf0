//! While an interval is chosen: which one, the way to its code, and the way back.

use bevy_egui::egui::{self, Align, Button, Layout, RichText, Ui};

use super::widgets::command_button;
use super::{Desk, theme};
use crate::app::Shown;
use crate::app::shortcuts::Command;
use crate::run::text::elided;
use crate::scene::Lead;
use crate::views::region_with_line;

const MOST_NAMED: usize = 4;

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, Shown { scene, subject, .. }: &mut Shown) {
    let (Some(interval), catalog) = (scene.interval, subject.run.catalog()) else { return };
    egui::Panel::top("scope").frame(theme::bar_frame()).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.weak("All views show");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Whole program").clicked() {
                    scene.interval = None;
                }
                if region_with_line(catalog, interval).is_some() {
                    command_button(ui, &mut desk.commands, Command::Follow(Lead::Code), Button::new("Show the code"));
                }
                let mut names: Vec<_> = catalog
                    .path_out(interval)
                    .take(MOST_NAMED)
                    .map(|each| elided(catalog.interval_name(each), 40))
                    .collect();
                names.reverse();
                let path = egui::Label::new(RichText::new(names.join("  ›  ")).color(theme::ACCENT));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(path.truncate()));
            });
        });
    });
}
